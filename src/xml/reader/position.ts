/** Whether all four bytes are from 0x20 to 0x7F. */
function isPrintableAscii(word: number): boolean {
  return (((word - 0x20202020) | word) & 0x80808080) === 0;
}

/** Counts lines and characters through UTF-8 bytes. */
export class Position {
  line = 1;
  column = 1;
  private afterReturn = false;

  advance(buffer: Buffer, start: number, end: number): this {
    let { line, column, afterReturn } = this;
    const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
    for (let at = start; at < end; at++) {
      for (; at + 4 < end && isPrintableAscii(view.getInt32(at)); at += 4) {
        column += 4;
        afterReturn = false;
      }
      const byte = buffer[at]!;
      if (byte === 0x0a || byte === 0x0d) {
        if (byte === 0x0d || !afterReturn) line++;
        column = 1;
      } else if ((byte & 0xc0) !== 0x80) column++;
      afterReturn = byte === 0x0d;
    }
    this.line = line;
    this.column = column;
    this.afterReturn = afterReturn;
    return this;
  }
}
