import { Console } from "node:console";
import { once } from "node:events";

/** Writes a result, waiting while whoever reads it is behind. */
export async function print(output: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(output)) await once(process.stdout, "drain");
}

/** Keeps what a user's module prints with `console.log` out of the results. */
export function sendConsoleToStderr(): void {
  globalThis.console = new Console(process.stderr);
}

/** Text from a message must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\r\n\t]+/g, " ").replace(/\p{Cc}/gu, "\uFFFD");
}

/** Lines of cells, with each column but the last padded to its widest. */
export function columns(rows: readonly (readonly string[])[], indent = ""): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]!.length))) ?? [];
  return rows
    .map(
      (row) =>
        `${indent}${row
          .map((cell, column) => printable(cell).padEnd(widths[column]!))
          .join("  ")
          .trimEnd()}\n`,
    )
    .join("");
}
