// node bench/scale/run.mjs start|one-shot|subscriptions|backlog|waiting-instances|singleton|large-xml|large-batch [size]
import { createWriteStream, existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { parse, stringify } from "yaml";
import { Client, listen } from "../yardstick/lib/http.mjs";
import { Load } from "../yardstick/lib/load.mjs";
import { order } from "../yardstick/lib/orders.mjs";
import { appOf, filesOf, folderWith, median, serve, timeCommand, timeUntil, whole } from "./harness.mjs";

const route = appOf("route");

/** A server of a yardstick's workload, warmed up. `rate` sends one burst through it. */
async function serving(workload, files, burst) {
  const load = new Load(workload, 30_000);
  const server = await serve(folderWith(files), { SINK_URL: `http://127.0.0.1:${await load.openSink()}` });
  load.connect(server.port);
  await load.run(burst / 3);
  return { server, rate: async () => (await load.run(burst)).perSecond, stop: () => load.close().then(server.stop) };
}

const routing = (yaml) => serving("route", { "waybill.yaml": yaml }, 30_000);

/** Posts `count` documents over 64 connections, and gives the seconds until all are acknowledged. */
async function store(server, path, count, documentOf) {
  const client = new Client(server.port, 64);
  let stored = 0;
  for (let n = 0; n < count; n++)
    client.post(
      path,
      () => documentOf(n),
      () => stored++,
    );
  const seconds = await timeUntil(() => stored === count, 10);
  client.close();
  return seconds;
}

/** Bursts through two servers in turn, so that both meet the same noise. */
async function compare(plain, loaded) {
  const rates = [[], []];
  for (let round = 0; round < 5; round++) {
    rates[0].push(await loaded.server.frozenDuring(plain.rate));
    rates[1].push(await plain.server.frozenDuring(loaded.rate));
  }
  const [before, after] = rates.map(median);
  await Promise.all([plain.stop(), loaded.stop()]);
  return `${whole(after)}/s against ${whole(before)}/s without (${whole((100 * after) / before)}%)`;
}

async function dropLarge(folder, name, pieces) {
  await pipeline(Readable.from(pieces), createWriteStream(join(folder, "next")));
  renameSync(join(folder, "next"), join(folder, "in", name));
}

const scenarios = {
  async start() {
    const times = [];
    for (let round = 0; round < 7; round++) {
      const server = await serve(folderWith({ "waybill.yaml": route }), { SINK_URL: "http://127.0.0.1:9" });
      times.push(server.readyMs);
      await server.stop();
    }
    return `ready in ${whole(median(times))} ms, on a new store`;
  },

  "one-shot"() {
    const folder = folderWith({ ...filesOf("whole-path"), "row.csv": "1,A customer,250,A note\r\n" });
    writeFileSync(join(folder, "row.xml"), timeCommand(folder, "schema", "parse", "Row.xsd", "row.csv").stdout);
    const commands = ["map run row-to-order.xsl row.xml", "schema parse Row.xsd row.csv", "--version"];
    const times = commands.map((command) =>
      Array.from({ length: 7 }, () => timeCommand(folder, ...command.split(" ")).ms),
    );
    return commands.map((command, at) => `\`${command}\` ${whole(median(times[at]))} ms`).join("; ");
  },

  async subscriptions(count = 10_000) {
    const filter = (n) => `BTS.MessageType == "urn:waybill:bench#Order" and Region == "EU" and Id == "NONE-${n}"`;
    const ports = Array.from(
      { length: count },
      (_, n) => `  Port${n}: { filter: '${filter(n)}', adapter: http, url: "\${SINK_URL}/never" }\n`,
    );
    const loaded = await routing(route + ports.join(""));
    return `${await compare(await routing(route), loaded)}; ready in ${whole(loaded.server.readyMs)} ms`;
  },

  async backlog(count = 1_000_000) {
    const stopped = '  Later: { filter: Region == "XX", state: stopped, adapter: file, folder: out }\n';
    const loaded = await routing(route + stopped);
    const seconds = await store(loaded.server, "/orders", count, (n) => order(n).replace(/>(EU|US)</, ">XX<"));
    const live = await compare(await routing(route), loaded);
    return `${whole(count)} stored in ${whole(seconds)} s; live work ${live}; ${loaded.server.peakMegabytes()} MB at the most`;
  },

  /** A second copy of the orchestration takes orders whose approvals never come. */
  async "waiting-instances"(count = 1_000_000) {
    let asked = 0;
    const sink = await listen(0, (_path, _body, reply) => (asked++, reply(200)));
    const files = filesOf("process");
    const settings = parse(files["waybill.yaml"]);
    const { ports } = settings.orchestrations["Bench.ApproveOrder"];
    settings.receivePorts.Idle = {
      locations: { IdleHttp: { adapter: "http", route: "/idle", pipeline: "XMLReceive" } },
    };
    settings.sendPorts.Unanswered = { adapter: "http", url: `http://127.0.0.1:${sink.port}/` };
    settings.orchestrations["Idle.ApproveOrder"] = {
      ports: { ...ports, OrderPort: "Idle", RequestPort: "Unanswered" },
    };
    const both = {
      ...files,
      "Idle.odx": files["ApproveOrder.odx"].replace("module Bench", "module Idle"),
      "Process.btproj": files["Process.btproj"].replace("<XLang ", '<XLang Include="Idle.odx" /><XLang '),
      "waybill.yaml": stringify(settings),
    };
    const loaded = await serving("process", both, 10_000);
    const seconds = await store(loaded.server, "/idle", count, (n) => order(n + 10_000_000));
    await timeUntil(() => asked === count);
    const live = await compare(await serving("process", both, 10_000), loaded);
    await sink.close();
    return `${whole(count)} started in ${whole(seconds)} s; live work ${live}; ${loaded.server.peakMegabytes()} MB at the most`;
  },

  async singleton(count = 100_000) {
    let passed = 0;
    const sink = await listen(0, (_path, _body, reply) => (passed++, reply(200)));
    const server = await serve(folderWith(filesOf("singleton")), { SINK_URL: `http://127.0.0.1:${sink.port}` });
    const rates = [];
    for (const lot = count / 10; passed < count;) {
      const end = passed + lot;
      const seconds = (await store(server, "/orders", lot, order)) + (await timeUntil(() => passed === end, 10));
      rates.push(whole(lot / seconds));
    }
    await Promise.all([server.stop(), sink.close()]);
    return `messages a second through one instance, by tenths of ${whole(count)}: ${rates.join("; ")}`;
  },

  async "large-xml"(megabytes = 1_024) {
    const yaml = route
      .replace(/adapter: http\n\s+route: .*/, "adapter: file\n        folder: in")
      .replace(/adapter: http\n\s+url: .*/g, "adapter: file\n    folder: out");
    const folder = folderWith({ "waybill.yaml": yaml });
    const server = await serve(folder);
    const lines = /<Line>.*<\/Line>/.exec(order(0))[0].repeat(500);
    await dropLarge(folder, "large.xml", [
      '<?xml version="1.0"?><Order xmlns="urn:waybill:bench"><Id>1</Id><Lines>',
      ...Array(Math.ceil((megabytes * 2 ** 20) / lines.length)).fill(lines),
      "</Lines><Region>EU</Region></Order>",
    ]);
    const out = join(folder, "out");
    const seconds = await timeUntil(() => existsSync(out) && readdirSync(out).some((name) => name.endsWith(".xml")));
    await server.stop();
    return `${whole(megabytes)} MB promoted and delivered in ${seconds.toFixed(1)} s; ${server.peakMegabytes()} MB at the most`;
  },

  async "large-batch"(count = 1_000_000) {
    let delivered = 0;
    const sink = await listen(0, (_path, _body, reply) => (delivered++, reply(200)));
    const folder = folderWith({ "waybill.yaml": appOf("batch"), "Row.xsd": appOf("batch", "Row.xsd") });
    const server = await serve(folder, { SINK_URL: `http://127.0.0.1:${sink.port}` });
    function* rows() {
      for (let n = 0; n < count; n += 1_000)
        yield Array.from(
          { length: 1_000 },
          (_, more) => `ORD-${n + more},${more % 2 ? "EU" : "US"},SKU-${n},${more}.50\r\n`,
        ).join("");
    }
    await dropLarge(folder, "large.csv", rows());
    const seconds = await timeUntil(() => delivered >= count);
    await Promise.all([server.stop(), sink.close()]);
    return `${whole(count)} records split and delivered in ${whole(seconds)} s; ${server.peakMegabytes()} MB at the most`;
  },
};

const [name, size] = process.argv.slice(2);
if (!scenarios[name]) throw new Error(`Name one of: ${Object.keys(scenarios).join(", ")}`);
console.log(`${name}: ${await scenarios[name](size && Number(size))}`);
