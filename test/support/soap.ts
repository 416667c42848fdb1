import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { skips } from "../../src/base/test-support/skipping.ts";
import { escapeText } from "../../src/xml/index.ts";

const python = "/usr/bin/python3";

export const lacksZeep = skips(
  "calls with zeep",
  spawnSync(python, ["-c", "import importlib.util as u; exit(not u.find_spec('zeep'))"]).status !== 0 &&
    "python3-zeep is not installed",
);

/** Runs Python that has zeep's `Client`, `Fault` and `UsernameToken`, and `url`. Gives the lines that it prints. */
export async function zeep(url: string, script: string): Promise<string[]> {
  const head = `import sys
from zeep import Client
from zeep.exceptions import Fault
from zeep.wsse.username import UsernameToken
url = sys.argv[1]`;
  const { stdout } = await promisify(execFile)(python, ["-c", `${head}\n${script}`, url], { env: {}, timeout: 60_000 });
  return stdout.trim().split("\n");
}

export const customProps = (options: Record<string, string>) =>
  Object.entries(options)
    .map(([name, value]) => `<${name} vt="8">${escapeText(value)}</${name}>`)
    .join("");
