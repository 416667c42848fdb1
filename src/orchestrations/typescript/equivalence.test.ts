// A generated program is compiled and run with its state saved and restored at every wait. It must do as JavaScript does.
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadFolder } from "../../applications/index.ts";
import { defaultLimits, silentLogger } from "../../base/index.ts";
import { mainBody } from "../../messages/index.ts";
import type { Orchestration, Snapshot } from "../orchestration.ts";
import { programs } from "./test-support/programs.ts";
import { project } from "./test-support/project.ts";

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

async function straightThrough(program: string) {
  const said: string[] = [];
  const flow = {
    raw: (text) => text,
    send: async (_, text) => void said.push(text),
    delay: async () => {},
    run: async (_, work) => work(),
    each: async (items, body) => {
      const results = [];
      for (const [index, item] of items.entries()) results.push(await body(item, index));
      return results;
    },
    scope: async (_, body) => body(),
  };
  await new AsyncFunction("flow", program)(flow);
  return said;
}

async function stepByStep(orchestration: Orchestration) {
  const said: string[] = [];
  const run = { limits: defaultLimits, log: silentLogger, spool: undefined as never };
  const fixed = { instanceId: "1", arrivals: [], hasMore: false, refusedSends: [], breakpoints: [] };
  let snapshot: Snapshot | undefined;
  for (let now = 0; ; now += 10) {
    const result = await orchestration.step({ ...fixed, snapshot, now }, run);
    said.push(...result.sends.map(({ message }) => mainBody(message).bytes!.toString()));
    if (result.status === "completed") return said;
    if (result.status !== "waiting") throw new Error(result.reason);
    snapshot = structuredClone(result.snapshot);
  }
}

test("generated programs give the same result compiled, with a restart at every wait, as run straight through", async () => {
  const all = fc.sample(programs, { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 25) });
  const moduleOf = (body) =>
    `import { orchestration } from "waybill";\nexport default orchestration(async (flow) => {\n${body}\n});`;
  const files = Object.fromEntries(all.map((body, place) => [`p${place}.ts`, moduleOf(body)]));
  const folder = project("", { files, yaml: all.map((_, place) => `  P${place}: { file: p${place}.ts }\n`).join("") });
  const { application, problems } = await loadFolder({ folder, environment: {}, sandbox: folder });
  expect(problems).toEqual([]);
  let lines = 0;
  for (const [place, program] of all.entries()) {
    const { orchestration } = application!.orchestrations.find((each) => each.orchestration.name === `P${place}`)!;
    const expected = await straightThrough(program);
    expect(await stepByStep(orchestration), program).toEqual(expected);
    lines += expected.length;
  }
  expect(lines).toBeGreaterThan(3 * all.length);
});
