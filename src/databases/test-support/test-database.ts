import { onTestFinished } from "vitest";
import type { PostgresServer } from "../../stores/test-support/postgres-server.ts";
import { Databases } from "../databases.ts";

/** A new database with this in it, which an application knows as `Shop`. */
export async function testDatabase(server: PostgresServer, setUp = "", entry = {}) {
  const name = await server.newDatabase();
  const url = server.url(name);
  const sql = (text: string) => server.sql(`SET search_path = public; ${text}`, name);
  await sql(`SET ROLE app; ${setUp}`);
  const databases = new Databases([{ name: "Shop", url, ...entry }]);
  onTestFinished(() => databases.close());
  const rows = async (text: string) => (await databases.open("Shop").use((session) => session.run(text))).sets[0]?.rows;
  return { name, url, databases, rows, asSuperuser: sql };
}
