import type { BodyStore, Sql } from "../../messagebox/index.ts";

export function bodyStore(sql: Sql): BodyStore {
  return {
    async begin(bodyId, sessionId) {
      await sql.query("INSERT INTO bodies (id, session) VALUES ($1, $2)", [bodyId, sessionId]);
    },
    async writeChunk(bodyId, index, bytes) {
      await sql.query("INSERT INTO chunks (body_id, ordinal, bytes) VALUES ($1, $2, $3)", [bodyId, index, bytes]);
    },
    async readChunk(bodyId, index) {
      const text = "SELECT bytes FROM chunks WHERE body_id = $1 AND ordinal = $2";
      const [row] = await sql.query<{ bytes: Buffer }>(text, [bodyId, index]);
      return row?.bytes;
    },
    async abandon(bodyId) {
      await sql.query("UPDATE bodies SET session = NULL WHERE id = $1", [bodyId]);
    },
  };
}
