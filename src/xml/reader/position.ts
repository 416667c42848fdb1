/** Counts lines and characters through UTF-8 bytes. */
export class Position {
  line = 1;
  column = 1;
  private afterReturn = false;

  advance(buffer: Buffer, start: number, end: number): this {
    let { line, column, afterReturn } = this;
    for (let at = start; at < end; at++) {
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
