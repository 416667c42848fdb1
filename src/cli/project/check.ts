import { writeFile } from "node:fs/promises";
import { loadMigration, type Artifact } from "../../applications/index.ts";
import { pageOf } from "./inventory/page.ts";
import { severityOf, textOf } from "./inventory/text.ts";
import { print } from "../terminal.ts";

export interface CheckOptions {
  readonly json?: boolean;
  readonly html?: string;
  readonly bindings?: string;
  readonly env?: string;
}

export async function check(folder: string, { json, html, bindings, env }: CheckOptions): Promise<void> {
  const { takeInventory } = await loadMigration();
  const inventory = await takeInventory({ folder, bindings, env, environment: process.env });
  const { artifacts, interfaces, blockers } = inventory;
  const report = json
    ? JSON.stringify({ artifacts: artifacts.map(asJson), interfaces, blockers }, undefined, 2)
    : textOf(inventory, folder);
  await print(`${report}\n`);
  if (html !== undefined) await writeFile(html, pageOf(inventory, new Date()));
  if (artifacts.some(({ status }) => status !== "runs")) process.exitCode = 1;
}

function asJson({ findings, ...artifact }: Artifact): object {
  return {
    ...artifact,
    findings: findings.map((finding) => {
      const { code, message, line, column, symbol } = finding;
      return { code, severity: severityOf(finding), message, line, column, symbol };
    }),
  };
}
