import { sleep, type Clock } from "../base/index.ts";
import type { Database } from "./database.ts";
import { defaultTakeoverMs } from "./message-box.ts";

/**
 * A deployment that every node is asked to load before it becomes current. A node may lack what the deploying machine
 * has, such as an environment variable, and could then run neither the new deployment nor the old.
 */
export interface Trial {
  readonly id: string;
  readonly manifest: string;
}

export interface Objection {
  readonly node: string;
  readonly problem: string;
}

const askEveryMs = 50;
/** A node that has not taken up the trial, and has missed this much of its beats, is taken for dead. */
const silentMs = 3_000;
const patienceMs = 120_000;

/** Resolves when every live node has loaded the deployment, or one has failed to. */
export async function holdTrial(database: Database, { id, manifest }: Trial, clock: Clock): Promise<Objection[]> {
  const { nowSql } = database;
  await database.query(`DELETE FROM trials WHERE at < ${nowSql} - $1`, [2 * patienceMs]);
  await database.query(`INSERT INTO trials (id, manifest, at) VALUES ($1, $2, ${nowSql})`, [id, manifest]);
  try {
    for (const deadline = clock.now() + patienceMs; ; await sleep(clock, askEveryMs)) {
      const nodes = await database.query<{ node: string; problem: string | null }>(
        `SELECT s.node, v.problem
         FROM sessions s JOIN heartbeats h ON h.session = s.id
         LEFT JOIN trial_verdicts v ON v.trial = $1 AND v.session = s.id
         WHERE h.at > ${nowSql} - CASE WHEN v.session IS NULL THEN ${silentMs} ELSE ${defaultTakeoverMs} END`,
        [id],
      );
      const objections = nodes.flatMap(({ node, problem }) => (problem ? { node, problem } : []));
      const awaited = nodes.filter(({ problem }) => problem === null);
      if (objections.length > 0 || awaited.length === 0) return objections;
      const problem = `It did not load the deployment within ${patienceMs / 1_000} s.`;
      if (clock.now() > deadline) return awaited.map(({ node }) => ({ node, problem }));
    }
  } finally {
    await database.query("DELETE FROM trials WHERE id = $1", [id]);
  }
}

/** The trials that a session has not taken up yet. */
export function openTrials(database: Database, session: string): Promise<Trial[]> {
  return database.query(
    "SELECT id, manifest FROM trials WHERE id NOT IN (SELECT trial FROM trial_verdicts WHERE session = $1)",
    [session],
  );
}

/** `problem` is null while the node is loading, and empty once it has succeeded. */
export async function giveVerdict(
  database: Database,
  trial: string,
  session: string,
  problem: string | null,
): Promise<void> {
  await database.query(
    `INSERT INTO trial_verdicts (trial, session, problem) SELECT id, $2, $3 FROM trials WHERE id = $1
     ON CONFLICT (trial, session) DO UPDATE SET problem = excluded.problem`,
    [trial, session, problem],
  );
}
