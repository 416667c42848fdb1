import type { Limits } from "../../base/index.ts";
import { bodyOf, FileBody, mapBodies, readBody, type Context, type Message, type Part } from "../../messages/index.ts";

/** A message in a variable. It shares its context with its copies until one of them changes it. */
export class HeldMessage implements Message {
  parts: readonly Part[];
  #context: Context;
  #ownsContext = false;

  constructor({ context, parts }: Message) {
    this.#context = context;
    this.parts = parts;
  }

  /** Only for reading. */
  get context(): Context {
    return this.#context;
  }

  editContext(): Context {
    if (!this.#ownsContext) this.#context = this.#context.clone();
    this.#ownsContext = true;
    return this.#context;
  }

  shareContextOf(other: HeldMessage): void {
    this.#context = other.#context;
    this.#ownsContext = other.#ownsContext = false;
  }

  copy(): HeldMessage {
    this.#ownsContext = false;
    return new HeldMessage(this);
  }
}

/** Expressions read a body without waiting, so it must be in memory or in a file. */
export async function atHand(message: Message, { treeBytes }: Limits): Promise<HeldMessage> {
  return new HeldMessage(
    await mapBodies(message, async (body) =>
      body.bytes !== undefined || body instanceof FileBody ? body : bodyOf(await readBody(body, treeBytes)),
    ),
  );
}

/** JSON data in a variable, which may hold messages. The engine saves it without the help of the language. */
export class Data<T> {
  readonly content: T;

  constructor(content: T) {
    this.content = content;
  }
}

/** Marks where an instance's state holds the values of its language. */
export class Variables {
  readonly values: unknown[];

  constructor(values: unknown[]) {
    this.values = values;
  }
}
