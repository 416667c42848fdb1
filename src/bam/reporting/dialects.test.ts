import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { dialects } from "./dialects.ts";

test.each([
  ["week", "%G-W%V"],
  ["day", "%F"],
  ["hour", "%F %H:00"],
  ["minute", "%F %R"],
])("BAM-07 a %s in an SQL view is written so that an older SQLite can read it", (unit, format) => {
  const period = dialects.sqlite.period("time", unit);
  expect(period).not.toMatch(/%[FRGV]/);
  const everySevenHours = `SELECT ${Date.UTC(2019, 11, 20)} UNION ALL SELECT time + 25260000 FROM times LIMIT 12000`;
  const database = new Sqlite(":memory:");
  const differing = database
    .prepare(
      `WITH RECURSIVE times(time) AS (${everySevenHours}) SELECT time FROM (SELECT time FROM times UNION ALL SELECT NULL)
       WHERE ${period} IS NOT strftime('${format}', time / 1000.0, 'unixepoch')`,
    )
    .all();
  database.close();
  expect(differing).toEqual([]);
});
