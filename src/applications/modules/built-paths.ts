/** Where a bundle keeps a module once it is built. */
export function builtPathOf(source: string): string {
  return `.built/${encodeURIComponent(source)}.json`;
}

/** The module that a file was built from, if it was. */
export function sourcePathOf(built: string): string | undefined {
  const encoded = /^\.built\/([^/]+)\.json$/.exec(built)?.[1];
  return encoded && decodeURIComponent(encoded);
}
