/** Not cleared. A short one comes from Node's pool of buffers, which is several times faster than one of its own. */
export function pooledIntegers(count: number): Int32Array {
  const { buffer, byteOffset } = Buffer.allocUnsafe(count * Int32Array.BYTES_PER_ELEMENT);
  return new Int32Array(buffer, byteOffset, count);
}
