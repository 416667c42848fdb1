import { hash } from "node:crypto";

/** The stored form of a receipt or other key: short, whatever a message put into it. */
export function keyOf(kind: "receipt" | "order" | "live" | "notice", ...parts: readonly string[]): string {
  return hash("sha256", JSON.stringify([kind, ...parts]), "base64url").slice(0, 24);
}
