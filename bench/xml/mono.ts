import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds Mono.cs in a folder that lasts as long as the process. Run from the repository's root. */
export function buildMono(): { folder: string; run: (...args: string[]) => string } {
  const folder = mkdtempSync(join(tmpdir(), "waybill-xslt-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const program = join(folder, "Mono.exe");
  execFileSync("mcs", ["-optimize+", `-out:${program}`, "bench/xml/Mono.cs"]);
  return { folder, run: (...args) => execFileSync("mono", [program, ...args], { encoding: "utf8", stdio: "pipe" }) };
}
