/** Such as `1 message` or `1,200 messages`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
}

/** The name of a type after "a" or "an", by how it is spoken: `an int`, `a uint`, `an XmlDocument`. */
export function withArticle(name: string): string {
  return `${/^(?:[aeio]|u[np]|x[lmps]|sbyte|http)/i.test(name) ? "an" : "a"} ${name}`;
}

/** Ends a text as a sentence, unless it already is one. */
export function withFullStop(text: string): string {
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** `RegExp.escape`, which Node 20 lacks. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Undefined if the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
