import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { WaybillError } from "../../base/index.ts";

/**
 * Never from an argument, which other users and the shell's history would see. From a pipe, each secret is a line, and
 * the last is all the rest.
 */
export async function askSecrets(prompts: readonly string[]): Promise<string[]> {
  if (prompts.length === 0) return [];
  if (!process.stdin.isTTY) {
    const lines = (await text(process.stdin)).replace(/\r?\n$/, "").split(/(?<=\n)/);
    const first = lines.splice(0, prompts.length - 1).map((line) => line.replace(/\r?\n$/, ""));
    return [...first, lines.join("")];
  }
  // With no output, nothing that is typed is shown.
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  terminal.on("SIGINT", () => process.exit(130));
  try {
    const answers = [];
    for (const prompt of prompts) {
      process.stderr.write(`${prompt}: `);
      answers.push(await terminal.question("").finally(() => process.stderr.write("\n")));
    }
    return answers;
  } finally {
    terminal.close();
  }
}

/** A new password, which a person types twice. */
export async function readPassword(): Promise<string> {
  const [password, again = password] = await askSecrets(process.stdin.isTTY ? ["Password", "Again"] : ["Password"]);
  if (password === again) return password!;
  throw new WaybillError("access.passwords-differ", { message: "The two passwords differ." });
}
