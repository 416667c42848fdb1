// What goes wrong, and when.
import { setTimeout as sleep } from "node:timers/promises";

const faultMs = 8_000;
const restMs = 15_000;
const longestRestMs = 120_000;

/** The part of a soak in which no process of Waybill's is killed, so that a leak would show. */
export const unkilled = { from: 0.2, to: 0.9 };

/** Each fault lasts a while, and is then put right. */
export function faultsOf({ node, partners, disk, store: { server } }) {
  const partnersAre = (mood) => async () => {
    partners.mood = mood;
    await sleep(faultMs);
    partners.mood = "well";
  };
  const databaseEnds = (signal) => async () => {
    await server.stop(signal);
    await sleep(faultMs / 2);
    await server.revive();
  };
  const outages = {
    "partners answer 500": partnersAre("failing"),
    "the disk is full": async () => {
      await disk.fillFor(faultMs);
      // PostgreSQL gives up if it cannot write its log.
      await server?.revive();
    },
    "partners hang": partnersAre("hanging"),
    ...(server && { "the database restarts": databaseEnds("SIGINT") }),
    "partners refuse": async () => {
      partners.close();
      await sleep(faultMs);
      await partners.open();
    },
    ...(server && { "the database crashes": databaseEnds("SIGQUIT") }),
  };
  const kills = {
    "a worker is killed": async () => node.killWorker(),
    "the node is killed": () => node.kill().then(() => node.start()),
  };
  return { outages: Object.entries(outages), kills: Object.entries(kills) };
}

/** Until the node has caught up. A message that is in hand at every kill would rightly be suspended as their cause. */
async function rest(ledger) {
  const [due, deadline] = [ledger.count, Date.now() + longestRestMs];
  await sleep(restMs);
  while (ledger.countAt("invoices") < due && Date.now() < deadline) await sleep(500);
}

/** Goes round the outages until `progress()` reaches 1. Kills come just after one, while the node is catching up. */
export async function inflict({ outages, kills }, ledger, progress, onFault) {
  async function suffer([name, fault]) {
    onFault(name);
    await fault();
  }
  for (let round = 0; progress() < 1; round++) {
    await rest(ledger);
    await suffer(outages[round % outages.length]);
    for (const kill of kills) {
      await sleep(1_000 + Math.random() * 1_000);
      if (progress() < unkilled.from || progress() > unkilled.to) await suffer(kill);
    }
  }
}
