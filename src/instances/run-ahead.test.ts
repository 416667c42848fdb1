import { expect, test } from "vitest";
import type { BoundOrchestration } from "../applications/index.ts";
import { everything, where } from "../hosts/test-support/parts.ts";
import { Rig } from "../hosts/test-support/rig.ts";
import { scripted, type Flow } from "../hosts/test-support/scripted-orchestration.ts";
import type { Changes, Store } from "../messagebox/index.ts";

const pair = (flow: Flow) => flow.send({ out: true, n: `${flow.first.n} ${flow.next(60_000)?.n}` });

/** Notes what each batch with events writes. */
function recording(store: Store, written: Changes[]): Store {
  return {
    ...store,
    async openSession(id, node) {
      const session = await store.openSession(id, node);
      return {
        ...session,
        commit: ({ locks, decide }, turn) =>
          session.commit(
            {
              locks,
              async decide(locked) {
                const changes = await decide(locked);
                if (changes.events.length > 0) written.push(changes);
                return changes;
              },
            },
            turn,
          ),
      };
    },
  };
}

async function start(bound: BoundOrchestration, ordering?: { by: string; stopOnFailure: boolean }) {
  const rig = await Rig.open();
  const written: Changes[] = [];
  rig.store = recording(rig.store, written);
  await rig.deploy({
    orchestrations: [bound],
    sendPorts: [rig.port("Out", { filter: where({ out: true }), ordering })],
  });
  return { rig, written, commits: () => written.map(({ events }) => events.map(({ kind }) => kind).join(" ")) };
}

test("a message and the step that takes it are one commit, in which the message is never written", async () => {
  const { rig, written, commits } = await start(scripted("Pair", everything, pair));
  const ids = [(await rig.submit({ n: 1, key: "a" })).messageId, (await rig.submit({ n: 2, key: "a" })).messageId];
  expect([rig.numbers("Out"), commits()]).toEqual([
    ["1 2"],
    ["received taken stepped", "received taken completed published", "sent"],
  ]);
  expect(written.flatMap(({ messages }) => messages).filter(({ id }) => ids.includes(id))).toEqual([]);
});

test.each([
  { what: "users' code", runsUserCode: true, filler: "" },
  { what: "a step on a larger message", runsUserCode: false, filler: "x".repeat(40_000) },
])("$what runs only once the message is stored", async ({ runsUserCode, filler }) => {
  const bound = scripted("Pair", everything, pair);
  const { rig, commits } = await start({ ...bound, orchestration: { ...bound.orchestration, runsUserCode } });
  await rig.submitEach({ n: 1, key: "a", filler }, { n: 2, key: "a", filler });
  expect([rig.numbers("Out"), commits()]).toEqual([
    ["1 2"],
    ["received", "taken stepped", "received", "taken completed published", "sent"],
  ]);
});

test("a step that sends through an ordered port waits for that lane's lock, and is not run again", async () => {
  let runs = 0;
  const once = (flow: Flow) => flow.send({ out: true, n: ++runs });
  const { rig, commits } = await start(scripted("Once", everything, once), { by: "n", stopOnFailure: true });
  await rig.submit({ n: 1, key: "a" });
  expect([rig.numbers("Out"), commits()]).toEqual([[1], ["received", "taken completed published", "sent"]]);
});
