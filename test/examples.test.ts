import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { declarationsFile, typeDeclarations } from "../src/applications/index.ts";

function run(cwd: string, ...words: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd, encoding: "utf8", timeout: 50_000 });
  return { status, output: stdout + stderr };
}

function expectTestsToPass(folder: string) {
  const { status, output } = run(folder, "--test", "--test-reporter=tap");
  expect(status, output).toBe(0);
  expect(output).toMatch(/^# pass [1-9]/m);
}

test.each(["approval", "saga", "convoy", "scatter-gather"])("the example %s passes its tests", async (name) => {
  const folder = join("examples", name);
  expectTestsToPass(folder);
  await expect(await typeDeclarations(folder)).toMatchFileSnapshot(resolve(folder, declarationsFile));
});

test("the example odx passes its tests", () => expectTestsToPass("examples/odx"));

test("a new project passes its tests, and does so again after the tutorial's changes", () => {
  const folder = mkdtempSync(join(tmpdir(), "waybill-tutorial-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const cli = resolve("dist/cli.js");
  expect(run(folder, cli, "init").status).toBe(0);
  expectTestsToPass(folder);

  const listings = [
    ...readFileSync("docs/tutorial.md", "utf8").matchAll(/`([\w./-]+)`:\n\n```(?!sh|text)\w+\n([^]*?)```/g),
  ];
  expect(listings).toHaveLength(4);
  for (const [, path, text] of listings) writeFileSync(join(folder, path), text);
  expectTestsToPass(folder);
  expect(run(folder, cli, "check").status).toBe(0);
  expect(run(folder, cli, "types").status).toBe(0);
  expect(readFileSync(join(folder, declarationsFile), "utf8")).toContain("approved: boolean;");
});
