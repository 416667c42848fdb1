export const Token = {
  /** Call `write` or `finish`, then `next` again. */
  NeedInput: 0,
  EndOfDocument: 1,
  StartElement: 2,
  /** It follows a self-closing tag too, and then has no bytes. */
  EndElement: 3,
  /** One text may come as several tokens. White space outside the root element gives none. */
  Text: 4,
  /** One section may come as several tokens. */
  CData: 5,
  Comment: 6,
  /** Its target is in `name`. */
  ProcessingInstruction: 7,
  Declaration: 8,
  Doctype: 9,
} as const;
export type Token = (typeof Token)[keyof typeof Token];
