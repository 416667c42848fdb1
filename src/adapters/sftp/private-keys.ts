import { readFile } from "node:fs/promises";
import type { ParsedKey } from "ssh2";
import { describeError, WaybillError } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { sentence } from "../remote/faults.ts";
import { fromPuttyKey, isPuttyKey } from "./putty-keys.ts";

export async function readPrivateKey(file: string, passphrase: string | undefined): Promise<ParsedKey> {
  const { utils } = (await import("ssh2")).default;
  try {
    const text = decodeText(await readFile(file)).trim();
    if (text === "") throw new Error("The file is empty");
    const parsed = isPuttyKey(text)
      ? utils.parseKey(await fromPuttyKey(text, passphrase))
      : utils.parseKey(text.replace(/[ \t]*(\r\n?|\n)/g, "\n"), passphrase);
    if (parsed instanceof Error) throw parsed;
    const [key] = [parsed].flat();
    if (!key?.isPrivateKey()) throw new Error("It is a public key");
    return key;
  } catch (cause) {
    throw new WaybillError("sftp.bad-key", {
      file,
      message: `The private key cannot be used: ${sentence(describeError(cause))}`,
      hint: "Give an OpenSSH or .ppk private key in privateKeyFile, and its passphrase if it has one.",
      cause,
    });
  }
}
