import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { WaybillError } from "../base/index.ts";

/** Never from an argument, which other users and the shell's history would see. */
export async function readPassword(): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  // With no output, nothing that is typed is shown.
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  terminal.on("SIGINT", () => process.exit(130));
  const ask = (prompt: string): Promise<string> => {
    process.stderr.write(prompt);
    return terminal.question("").finally(() => process.stderr.write("\n"));
  };
  try {
    const password = await ask("Password: ");
    if (password === (await ask("Again: "))) return password;
    throw new WaybillError("access.passwords-differ", { message: "The two passwords differ." });
  } finally {
    terminal.close();
  }
}
