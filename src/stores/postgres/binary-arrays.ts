/** The values of each type of column that is sent as an array. */
interface Values {
  text: string | null;
  bigint: number | null;
  boolean: boolean;
  bytea: Buffer;
}

export type ColumnType = keyof Values;

/** How to get one column from a row. */
export type Column<Row> = { [Type in ColumnType]: readonly [Type, (row: Row) => Values[Type]] }[ColumnType];

const typeIds: Readonly<Record<ColumnType, number>> = { text: 25, bigint: 20, boolean: 16, bytea: 17 };
const headerBytes = 20;
const lengthBytes = 4;

/** One column of `rows` in PostgreSQL's binary form for an array. The driver's text form would double a body's size. */
export function binaryArray<Row>(rows: readonly Row[], [type, read]: Column<Row>): Buffer {
  let room = headerBytes;
  const values = rows.map((row) => {
    const value = read(row);
    room += lengthBytes + mostBytes(value);
    return value;
  });
  const array = Buffer.allocUnsafe(room);
  // One dimension, which may hold nulls and starts at 1.
  let at = 0;
  for (const field of [1, 1, typeIds[type], values.length, 1]) at = array.writeInt32BE(field, at);
  // As columns differ in type, `for … of` would make an object for each value here.
  values.forEach((value) => {
    const length = value === null ? -1 : write(array, at + lengthBytes, value);
    at = array.writeInt32BE(length, at) + Math.max(length, 0);
  });
  return array.subarray(0, at);
}

function mostBytes(value: Values[ColumnType]): number {
  if (typeof value === "string") return Buffer.byteLength(value);
  return value instanceof Buffer ? value.length : 8;
}

function write(array: Buffer, at: number, value: NonNullable<Values[ColumnType]>): number {
  switch (typeof value) {
    case "string":
      return array.write(value, at);
    case "number":
      return array.writeUInt32BE(value >>> 0, array.writeInt32BE(Math.floor(value / 2 ** 32), at)) - at;
    case "boolean":
      return array.writeUInt8(Number(value), at) - at;
    default:
      array.set(value, at);
      return value.length;
  }
}
