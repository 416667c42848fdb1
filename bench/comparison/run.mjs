// node bench/comparison/run.mjs [files...]: the time, cores and peak memory of `waybill compare map`, as archives grow.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const reportUsage = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2_000, 20_000];

const map = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/Order">
<Invoice id="{@id}"><xsl:for-each select="Line"><Line><Item><xsl:value-of select="@item"/></Item>
<Amount><xsl:value-of select="@count * 3"/></Amount></Line></xsl:for-each></Invoice></xsl:template></xsl:stylesheet>`;

/** One order in a hundred differs. The archive is indented otherwise, so that every file has to be parsed. */
function writeArchive(folder, count) {
  for (const side of ["in", "out"]) mkdirSync(join(folder, side));
  writeFileSync(join(folder, "map.xsl"), map);
  for (let id = 0; id < count; id++) {
    const lines = (write) => Array.from({ length: 20 }, (_, line) => write(`A${id}-${line}`, line)).join("\n");
    const ordered = lines((item, line) => `<Line item="${item}" count="${line}"/>`);
    const slip = id % 100 === 0 ? ".00" : "";
    const billed = lines((item, line) => `<Line><Item>${item}</Item><Amount>${line * 3}${slip}</Amount></Line>`);
    writeFileSync(join(folder, "in", `${id}.xml`), `<Order id="${id}">${ordered}</Order>`);
    writeFileSync(join(folder, "out", `${id}.xml`), `<Invoice id="${id}">${billed}</Invoice>`);
  }
}

function measure(cwd, count, options) {
  const start = performance.now();
  const command = ["--import", reportUsage, cli, "compare", "map", "map.xsl", "in", "out", "--json", ...options];
  const { stdout, stderr } = spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
  const seconds = (performance.now() - start) / 1000;
  const { same, different } = JSON.parse(stdout);
  if (different !== Math.ceil(count / 100) || same !== count - different) throw new Error(`A wrong report: ${stdout}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  const cores = (userCPUTime + systemCPUTime) / 1e6 / seconds;
  const figures = `${seconds.toFixed(1)} s, ${cores.toFixed(2)} cores, ${Math.round(maxRSS / 1024)} MB`;
  console.log(`${count} files, ${options.join(" ")}: ${figures}`);
}

for (const count of counts) {
  const folder = mkdtempSync(join(tmpdir(), "waybill-bench-"));
  try {
    writeArchive(folder, count);
    measure(folder, count, ["--pair", "name", "--jobs", "1"]);
    measure(folder, count, ["--pair", "name"]);
    measure(folder, count, ["--pair", "content"]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
