/** Whether a file opens with a tag, in any encoding that XML is commonly saved in. */
export function startsLikeXml(bytes: Buffer): boolean {
  return /^[\xbb\xbf\xef\xfe\xff]*\s*<[?!A-Za-z_\x80-\xff]/.test(bytes.toString("latin1", 0, 400).replaceAll("\0", ""));
}
