import { isUtf8 } from "node:buffer";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, counted, describeError, KiB } from "../../base/index.ts";
import { mainBody, type Message } from "../../messages/index.ts";
import type { Disassembled } from "../../pipelines/index.ts";
import { about } from "./input-files.ts";
import type { Progress } from "../progress.ts";
import { print } from "../terminal.ts";

export interface ReportOptions {
  readonly out?: string;
  readonly summary?: boolean;
  readonly json?: boolean;
}

/** A larger body is not printed, as `--out` is there for it. */
const shownBytes = 64 * KiB;

/** Shows the documents that leave a pipeline, as they come. */
export class DocumentReport {
  readonly #options: ReportOptions;
  readonly #progress: Progress;
  #count = 0;
  #failures = 0;
  #listed = 0;

  constructor(options: ReportOptions, progress: Progress) {
    this.#options = options;
    this.#progress = progress;
  }

  add(document: Disassembled): Promise<void> | undefined {
    const number = ++this.#count;
    const failed = document.error !== undefined;
    if (failed) this.#failures++;
    const shown = failed || !this.#options.summary;
    return shown || this.#options.out !== undefined ? this.#handle(number, document, shown) : undefined;
  }

  /** Waits for the run, then closes the report. Any failure makes the exit code 1. */
  async around(file: string, run: Promise<unknown>): Promise<void> {
    try {
      await about(file, () => run);
    } catch (error) {
      this.#progress.clear();
      if (this.#count > 0)
        console.error("The interchange fails as a whole, so none of its documents would be published.");
      throw error;
    } finally {
      if (this.#options.json) await this.#print(this.#listed === 0 ? "[]\n" : "\n]\n");
    }
    if (!this.#options.json) await this.#print(`${counted(this.#count, "document")}, ${this.#failures} failed.\n`);
    if (this.#failures > 0) process.exitCode = 1;
  }

  async #handle(number: number, { message, error }: Disassembled, shown: boolean): Promise<void> {
    const { out, json } = this.#options;
    const saved =
      out === undefined ? undefined : await save(message, out, error === undefined ? `${number}` : `${number}.failed`);
    if (!shown) return;
    const { bytes, size } = mainBody(message);
    const body = !saved && bytes && size <= shownBytes && isUtf8(bytes) ? bytes.toString() : undefined;
    const parts = message.parts.map(({ name, contentType, body }) => ({ name, contentType, bytes: body.size }));
    const promoted = Object.fromEntries(message.context.promoted);
    const failure = error === undefined ? undefined : { code: codeOf(error), message: describeError(error) };
    if (json) {
      return this.#print(
        `${this.#listed++ === 0 ? "[" : ","}\n${JSON.stringify({ number, failure, promoted, parts, saved, body })}`,
      );
    }
    const lines = [
      failure ? `Document ${number} failed: ${failure.message}` : `Document ${number}`,
      ...Object.entries(promoted).map(([key, value]) => `  ${key} = ${JSON.stringify(value)}`),
      ...parts
        .slice(1)
        .map(({ name, contentType = "no type", bytes }) => `  part ${name}: ${contentType}, ${bytes} bytes`),
      body?.trimEnd() ?? `(${size.toLocaleString("en-US")} bytes, ${saved ? `in ${saved}` : "which --out saves"})`,
    ];
    // What a message holds must not steer the terminal.
    await this.#print(`${lines.join("\n").replace(/[^\P{Cc}\t\r\n]/gu, "\uFFFD")}\n\n`);
  }

  async #print(text: string): Promise<void> {
    this.#progress.clear();
    await print(text);
  }
}

/** Gives the path of the body part. */
async function save({ parts }: Message, folder: string, stem: string): Promise<string | undefined> {
  await mkdir(folder, { recursive: true });
  const paths = parts.map(({ contentType = "" }, index) => {
    const extension = /xml|json|zip/.exec(contentType)?.[0] ?? (contentType.startsWith("text/") ? "txt" : "bin");
    return join(folder, `${stem}${index > 0 ? `-part${index + 1}` : ""}.${extension}`);
  });
  for (const [index, { body }] of parts.entries()) await writeFile(paths[index]!, body.chunks());
  return paths[0];
}
