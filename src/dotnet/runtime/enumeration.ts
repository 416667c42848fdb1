// Every .NET sequence is a JavaScript iterable.

export function lazySequence<T>(start: () => Iterator<T>): Iterable<T> {
  return { [Symbol.iterator]: start };
}

/** What `GetEnumerator` gives. */
export class Enumerator {
  current: unknown = null;
  private readonly source: Iterable<unknown>;
  private iterator: Iterator<unknown> | undefined;

  constructor(source: Iterable<unknown>) {
    this.source = source;
  }

  moveNext(): boolean {
    const { done, value } = (this.iterator ??= this.source[Symbol.iterator]()).next();
    if (!done) this.current = value;
    return !done;
  }

  reset(): void {
    this.iterator?.return?.();
    this.iterator = undefined;
  }
}

type Slots = Record<string, ((self: unknown) => unknown) | undefined>;

/** Iterates over an object of a C# class through its own `GetEnumerator`. */
export function* enumerateByMethods(this: Slots): Iterator<unknown> {
  const enumerator = this["GetEnumerator/0"]!(this) as Enumerator | Slots;
  if (enumerator instanceof Enumerator) {
    try {
      while (enumerator.moveNext()) yield enumerator.current;
    } finally {
      enumerator.reset();
    }
    return;
  }
  try {
    while (enumerator["MoveNext/0"]!(enumerator)) yield enumerator["get_Current/0"]!(enumerator);
  } finally {
    enumerator["Dispose/0"]?.(enumerator);
  }
}
