/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) addToGroup(groups, keyOf(item), item);
  return groups;
}

export function addToGroup<T, Key>(groups: Map<Key, T[]>, key: Key, item: NoInfer<T>): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
