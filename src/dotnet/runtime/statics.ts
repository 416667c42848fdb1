import { catchable, DotNetException } from "./exceptions.ts";

/** The static fields of one type. Their initializers run in the order of the source, before the first is used. */
export class Statics {
  private readonly typeName: string;
  private waiting: [order: number, run: () => void][] = [];
  private failure: DotNetException | undefined;
  private isReady = true;

  constructor(typeName: string) {
    this.typeName = typeName;
  }

  add(order: number, run: () => void): void {
    this.waiting.push([order, run]);
    this.isReady = false;
  }

  ready(): this {
    if (!this.isReady) this.initialize();
    return this;
  }

  private initialize(): void {
    if (this.failure) throw this.failure;
    this.isReady = true;
    try {
      for (const [, run] of this.waiting.splice(0).sort((a, b) => a[0] - b[0])) run();
    } catch (error) {
      this.isReady = false;
      const message = `The type initializer for '${this.typeName}' threw an exception.`;
      this.failure = new DotNetException(
        "System.TypeInitializationException",
        message,
        error instanceof RangeError ? null : catchable(error),
      );
      throw this.failure;
    }
  }
}
