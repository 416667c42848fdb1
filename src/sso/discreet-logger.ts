import type { Logger } from "../base/index.ts";
import { mask } from "./secret-names.ts";

// Hiding "1" or "on" would garble a message and protect nothing.
const shortestSecret = 4;

/** A log for users' code, which hides the passwords that the code has been given. The usual SSO helpers trace them. */
export class DiscreetLogger implements Logger {
  readonly #log: Logger;
  /** The longest first, or hiding one that is part of another would leave the rest of that to be read. */
  readonly #secrets: string[] = [];

  constructor(log: Logger) {
    this.#log = log;
  }

  readonly hide = (secret: string): void => {
    if (secret.length < shortestSecret || this.#secrets.includes(secret)) return;
    this.#secrets.push(secret);
    this.#secrets.sort((a, b) => b.length - a.length);
  };

  readonly debug = this.#writer("debug");
  readonly info = this.#writer("info");
  readonly warn = this.#writer("warn");
  readonly error = this.#writer("error");

  /** The text without any of the passwords. */
  readonly shown = (text: string): string => {
    for (const secret of this.#secrets) text = text.replaceAll(secret, mask);
    return text;
  };

  #writer(level: keyof Logger): Logger["info"] {
    return (fields, text) => {
      const shownFields = this.#secrets.length === 0 ? fields : (this.#within(fields) as typeof fields);
      this.#log[level](shownFields, this.shown(text));
    };
  }

  #within(value: unknown): unknown {
    if (typeof value === "string") return this.shown(value);
    if (Array.isArray(value)) return value.map((item) => this.#within(item));
    if (typeof value !== "object" || value === null || value instanceof Error) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#within(item)]));
  }
}
