// The relay with group commit into PostgreSQL: one prepared statement, one round trip and one fsync per batch.
import { relay } from "../lib/relay.mjs";

export const workloads = ["route", "process"];
export const server = "postgres";

const COMMIT = `
  with added as (insert into work select * from unnest($1::text[], $2::text[], $3::text[]) on conflict do nothing),
    requested as (update work set path = null where id = any($5::text[]) and id <> all($4::text[]) and path = '/approval-requests'),
    finished as (delete from work where id = any($6::text[]))
  update work set path = '/confirmations' where id = any($4::text[]) returning id, path, body`;

export async function main(setup) {
  const { default: pg } = await import("pg");
  const db = new pg.Client(setup.store);
  await db.connect();
  // The table starts empty, so a cached plan would otherwise scan it for ever.
  await db.query(
    "set enable_seqscan = off; create table if not exists work (id text primary key, path text, body text not null)",
  );
  await relay(setup, {
    pending: async () => (await db.query("select * from work where path is not null")).rows,
    async commit({ add, approve, requested, finish }) {
      const columns = ["id", "path", "body"].map((name) => add.map((row) => row[name]));
      return (await db.query({ name: "commit", text: COMMIT, values: [...columns, approve, requested, finish] })).rows;
    },
  });
}
