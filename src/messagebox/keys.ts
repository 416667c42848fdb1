import { hash } from "node:crypto";

/** The stored form of a receipt, ordering or correlation key: short, whatever a message put into it. */
export function keyOf(kind: "receipt" | "order" | "correlation", ...parts: readonly string[]): string {
  return hash("sha256", JSON.stringify([kind, ...parts]), "base64url").slice(0, 24);
}
