/** The values of each type of column that is sent as an array. */
interface Values {
  text: string | null;
  bigint: number | null;
  boolean: boolean;
  bytea: Buffer;
}

export type ColumnType = keyof Values;
type Plain = Values[Exclude<ColumnType, "text">];

/** How to get one column from a row. */
export type Column<Row> = { [Type in ColumnType]: readonly [Type, (row: Row) => Values[Type]] }[ColumnType];

const typeIds: Readonly<Record<ColumnType, number>> = { text: 25, bigint: 20, boolean: 16, bytea: 17 };
const headerBytes = 20;
const lengthBytes = 4;
const [headerGap, lengthGap] = [" ".repeat(headerBytes), " ".repeat(lengthBytes)];

/**
 * One column of `rows` in PostgreSQL's binary form for an array, or null if it holds only nulls. The driver's text form
 * would double a body's size.
 */
export function binaryArray<Row>(rows: readonly Row[], [type, read]: Column<Row>): Buffer | null {
  const values = rows.map((row) => read(row));
  if (values.every((value) => value === null)) return null;
  const array = type === "text" ? textArray(values as Values["text"][]) : plainArray(values as Plain[]);
  // One dimension, which may hold nulls and starts at 1.
  [1, 1, typeIds[type], values.length, 1].reduce((at, field) => array.writeInt32BE(field, at), 0);
  return array;
}

/** The texts are encoded in one call, with gaps for their lengths: a call for each costs more than the encoding. */
function textArray(texts: readonly (string | null)[]): Buffer {
  const joined = [headerGap, ...texts].join(lengthGap);
  const array = Buffer.from(joined);
  const isAscii = array.length === joined.length;
  let at = headerBytes;
  for (const text of texts) {
    const length = text === null ? -1 : isAscii ? text.length : Buffer.byteLength(text);
    at = array.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return array;
}

function plainArray(values: readonly Plain[]): Buffer {
  const array = Buffer.allocUnsafe(
    values.reduce<number>((size, value) => size + lengthBytes + Math.max(lengthOf(value), 0), headerBytes),
  );
  let at = headerBytes;
  // As columns differ in type, `for … of` would make an object for each value here.
  values.forEach((value) => {
    at = array.writeInt32BE(lengthOf(value), at);
    if (value !== null) at = write(array, at, value);
  });
  return array;
}

function lengthOf(value: Plain): number {
  if (value === null) return -1;
  return typeof value === "object" ? value.length : typeof value === "number" ? 8 : 1;
}

/** Gives the place after it. */
function write(array: Buffer, at: number, value: NonNullable<Plain>): number {
  if (typeof value === "boolean") return array.writeUInt8(Number(value), at);
  if (typeof value === "number")
    return array.writeUInt32BE(value >>> 0, array.writeInt32BE(Math.floor(value / 2 ** 32), at));
  array.set(value, at);
  return at + value.length;
}
