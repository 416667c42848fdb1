/** Runs `work` once no other work with this key is running. */
export type InTurn = <T>(key: string, work: () => Promise<T>) => Promise<T>;

/** Turns among those who share the result, in the order that they ask. */
export function turns(): InTurn {
  const lastWithKey = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const done = lastWithKey.get(key)?.then(work, work) ?? work();
    lastWithKey.set(key, done);
    return done.finally(() => lastWithKey.get(key) === done && lastWithKey.delete(key));
  };
}
