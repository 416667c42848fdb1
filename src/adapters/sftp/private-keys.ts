import { readFile } from "node:fs/promises";
import type { ParsedKey } from "ssh2";
import { describeError, WaybillError } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { sentence } from "../remote/faults.ts";
import { fromPuttyKey, isPuttyKey } from "./putty-keys.ts";

/** Reads a key's file each time, so that a new key is seen, but unlocks it once, which is slow by design. */
export function keyReader(passphrase: string | undefined): (file: string) => Promise<ParsedKey> {
  let last: { text: string; key: Promise<ParsedKey> } | undefined;
  return async (file) => {
    try {
      const text = decodeText(await readFile(file)).trim();
      if (last?.text !== text) last = { text, key: parseKey(text, passphrase) };
      return await last.key;
    } catch (cause) {
      throw new WaybillError("sftp.bad-key", {
        file,
        message: `The private key cannot be used: ${sentence(describeError(cause))}`,
        hint: "Give an OpenSSH or .ppk private key in privateKeyFile, and its passphrase if it has one.",
        cause,
      });
    }
  };
}

async function parseKey(text: string, passphrase: string | undefined): Promise<ParsedKey> {
  if (text === "") throw new Error("The file is empty");
  const { utils } = (await import("ssh2")).default;
  const parsed = isPuttyKey(text)
    ? utils.parseKey(await fromPuttyKey(text, passphrase))
    : utils.parseKey(text.replace(/[ \t]*(\r\n?|\n)/g, "\n"), passphrase);
  if (parsed instanceof Error) throw parsed;
  const [key] = [parsed].flat();
  if (!key?.isPrivateKey()) throw new Error("It is a public key");
  return key;
}
