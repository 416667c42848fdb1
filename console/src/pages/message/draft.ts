/** A body as text that an editor can give back with no change but the user's. */
export interface Draft {
  readonly text: string;
  readonly lineEnd: "\n" | "\r\n";
}

const isUtf8 = (name: string | undefined): boolean => name === undefined || /^utf-?8$/i.test(name);

/** Undefined where editing would also change the encoding or the line ends, which a flat file depends on. */
export function draftOf(bytes: Uint8Array, charset: string | undefined): Draft | undefined {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const declared = /^\uFEFF?<\?xml[^>]*encoding\s*=\s*["']([^"']*)/.exec(text)?.[1];
  const lineEnds = new Set(text.match(/\r\n?|\n/g));
  if (!isUtf8(charset) || !isUtf8(declared) || text.includes("\uFFFD") || text.includes("\0")) return undefined;
  if (lineEnds.size > 1 || lineEnds.has("\r")) return undefined;
  return { text: text.replaceAll("\r\n", "\n"), lineEnd: lineEnds.has("\r\n") ? "\r\n" : "\n" };
}

export function contentOf({ text, lineEnd }: Draft): Blob {
  return new Blob([text.replaceAll("\n", lineEnd)]);
}
