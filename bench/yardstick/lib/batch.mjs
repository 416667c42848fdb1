/** Group commit: whatever arrives while one flush(items) is under way goes into the next. add(item) resolves after its flush. */
export function batched(flush) {
  let waiting = [];
  let busy = false;
  async function run() {
    const batch = waiting;
    waiting = [];
    try {
      await flush(batch.map(({ item }) => item));
      for (const { resolve } of batch) resolve();
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    busy = waiting.length > 0;
    if (busy) setImmediate(() => void run());
  }
  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (!busy) setImmediate(() => void run());
      busy = true;
    });
}
