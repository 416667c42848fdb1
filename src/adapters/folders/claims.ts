import { createHash, randomBytes } from "node:crypto";
import { dayMs } from "../../base/index.ts";
import type { Receipt } from "../adapter.ts";
import type { FileFacts } from "./folder.ts";

/**
 * A file is claimed by giving it a unique name, which is committed with its message as the receipt. Whoever finds a
 * claim left behind offers it under the same receipt, so the message is stored once, wherever its first taker stopped.
 */
export interface Claim {
  /** The name under which the file arrived. */
  readonly original: string;
  /** Stands for the receive location, as several may share a folder. */
  readonly owner: string;
  readonly id: string;
  /**
   * It was left behind and taken over. Its first taker may only be frozen, and may yet offer what it read, so the
   * receipt of an adopted claim is never forgotten. The new name keeps the first taker from forgetting it either.
   */
  readonly adopted: boolean;
}

const claimForm = /^(.+)\.([0-9a-f]{6})([-+])([0-9a-f]{20})\.BTS-WIP$/s;
const receiptKeepMs = 365 * dayMs;

export function ownerOf(locationName: string): string {
  return createHash("sha256").update(locationName).digest("hex").slice(0, 6);
}

/** Makes claims that no other run of any node makes. */
export function claimMaker(owner: string): (original: string) => Claim {
  const run = randomBytes(6).toString("hex");
  let count = 0;
  return (original) => ({ original, owner, id: run + (count++).toString(16).padStart(8, "0"), adopted: false });
}

export function claimName({ original, owner, id, adopted }: Claim): string {
  return `${original}.${owner}${adopted ? "+" : "-"}${id}.BTS-WIP`;
}

export function parseClaim(name: string): Claim | undefined {
  const parts = name.endsWith(".BTS-WIP") ? claimForm.exec(name) : null;
  return parts ? { original: parts[1]!, owner: parts[2]!, adopted: parts[3] === "+", id: parts[4]! } : undefined;
}

/** For a file that could not be claimed. It is forgotten once the file has gone, so that its like may come again. */
export function unclaimedReceipt({ name, size, modifiedAt }: FileFacts): Receipt {
  return { key: `${name}/${size}:${Math.floor(modifiedAt)}`, keepMs: receiptKeepMs };
}

/** A claimed file that a writer has changed since is another message. */
export function receiptOf(claim: Claim, file: FileFacts): Receipt {
  return { key: `${claim.id}:${file.size}:${Math.floor(file.modifiedAt)}`, keepMs: receiptKeepMs };
}
