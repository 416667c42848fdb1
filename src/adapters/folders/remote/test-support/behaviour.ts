import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MiB } from "../../../../base/index.ts";
import { Context } from "../../../../messages/index.ts";
import { receiveChecks, sendChecks } from "../../../conformance/checks.ts";
import { until } from "../../../conformance/test-node.ts";
import { keepReceiving, lineTo } from "../../../remote/test-support/suites.ts";
import { conforms, endpointOf, testNode, textsOf } from "../../../test-support/rigs.ts";
import { dropper } from "../../test-support/dropper.ts";

export const namesIn = (folder) => fs.readdirSync(folder).sort();
export const put = (folder, name, content) => {
  fs.writeFileSync(join(folder, name), content);
  fs.chmodSync(join(folder, name), 0o666);
};
const textOf = (folder, name) => fs.readFileSync(join(folder, name), "utf8");
const quickly = { pollEvery: "20ms", settleFor: "10ms" };

/** A new folder on the server, reached by a line that can be broken. */
export async function placeOn(adapter, server, login = server.login()) {
  const folder = server.folder();
  const line = await lineTo(login.port);
  const settings = { ...login, port: line.port, folder };
  return {
    folder,
    line,
    location: (more = {}) => endpointOf(adapter.receive, { ...settings, ...quickly, ...more }),
    port: (more = {}) => endpointOf(adapter.send, { ...settings, ...more }),
  };
}

function conformsBothWays(name: string, place: () => ReturnType<typeof placeOn>) {
  conforms(`${name} receive`, receiveChecks, async () => {
    const { folder, location } = await place();
    return { endpoint: location(), deliver: dropper(folder) };
  });
  conforms(`${name} send`, sendChecks, async () => {
    const { folder, line, port } = await place();
    const arrived = () => namesIn(folder).map((each) => fs.readFileSync(join(folder, each)));
    return { endpoint: port(), arrived, setAway: line.setAway };
  });
}

/** What FTP and SFTP must both do. `limited` is a login that may not rename. */
export function behavesAsRemoteFolder(adapter, server, limited: () => object) {
  const place = (login?) => placeOn(adapter, server(), login);
  const type = adapter.name.toUpperCase();
  conformsBothWays(type, place);

  test("ADP-12 ADP-15 takes its mask, and supplies the name for %SourceFileName%", async () => {
    const [node, from, to] = await Promise.all([testNode(), place(), place()]);
    for (const name of ["Örder 1 [a].CSV", "other.txt", ".hidden.csv", "huge.csv"]) put(from.folder, name, name);
    fs.appendFileSync(join(from.folder, "huge.csv"), Buffer.alloc(2_000));
    fs.mkdirSync(join(from.folder, "folder.csv"));
    await node.receive(from.location({ mask: "*.csv", maxFileSize: "1KB" }));
    await until(() => node.stored.length > 0 && node.receipts.size === 0);
    expect(namesIn(from.folder)).toEqual([".hidden.csv", "folder.csv", "huge.csv", "other.txt"]);
    expect(node.warnings).toEqual(["file.too-large"]);
    const [{ message, bytes }] = node.stored;
    expect(message.context.promoted.get(`${type}.ReceivedFileName`)).toBe("Örder 1 [a].CSV");
    const sender = await node.sender(to.port({ folder: `${to.folder}/new/inner`, fileName: "%SourceFileName%" }));
    await sender.send(node.outgoing(bytes, {}, message.context));
    expect(namesIn(`${to.folder}/new/inner`)).toEqual(["Örder 1 [a].CSV"]);
  });

  test("F17 a file that is still uploading becomes one message, and stays until that is stored", async () => {
    const [node, { folder, location }] = await Promise.all([testNode(), place()]);
    put(folder, "orders.xml", Buffer.alloc(2 * MiB));
    let polls = 0;
    let leftAtCommit;
    node.aroundCommit = (commit) => ((leftAtCommit = namesIn(folder).length), commit());
    // Each poll finds 1 MB more, until all 10 have come.
    const polled = () => ++polls <= 8 && fs.appendFileSync(join(folder, "orders.xml"), Buffer.alloc(MiB));
    await keepReceiving(node, location(), { polled });
    await until(() => namesIn(folder).length === 0);
    expect([node.stored.map(({ bytes }) => bytes.length), leftAtCommit]).toEqual([[10 * MiB], 1]);
  });

  test("F18 a connection cut at any point loses and doubles nothing, and polling goes on", async () => {
    const [node, { folder, line, location }] = await Promise.all([testNode(), place()]);
    await keepReceiving(node, location({ connections: 1 }));
    const drop = dropper(folder);
    const sent = [];
    for (let chunks = 3; chunks < 60; chunks += 5) {
      let left = chunks;
      line.cutAt = () => --left === 0;
      sent.push(`<Order n="${chunks}"/>`);
      await drop(sent.at(-1));
      await until(() => !line.cutAt);
    }
    expect(textsOf(node)).toEqual(sent);
    expect(line.connections).toBeGreaterThan(8);
  });

  test.each(["%MessageID%.xml", "fixed.xml"])(
    "a send to %s that is cut at any point ends as one whole file",
    async (fileName) => {
      const [node, { folder, line, port }] = await Promise.all([testNode(), place()]);
      const sender = await node.sender(port({ fileName }));
      await sender.send(node.outgoing("the connection is open"));
      for (let chunks = 1, wasCut = true; wasCut; chunks++) {
        for (const name of namesIn(folder)) fs.rmSync(join(folder, name));
        let left = chunks;
        line.cutAt = (_, fromServer) => fromServer && --left === 0;
        const outgoing = node.outgoing("<Order/>");
        const error = await sender.send(outgoing).catch((fault) => fault);
        wasCut = !line.cutAt;
        line.cutAt = undefined;
        expect(error?.code).toBe(wasCut ? `${adapter.name}.connection` : undefined);
        for (const name of namesIn(folder)) if (!name.endsWith(".tmp")) expect(textOf(folder, name)).toBe("<Order/>");
        await sender.send({ ...outgoing, repeat: true });
        expect(namesIn(folder).map((name) => textOf(folder, name))).toEqual(["<Order/>"]);
      }
    },
  );

  test("by default no send replaces another message's file, though it has the same bytes", async () => {
    const [node, { folder, port }] = await Promise.all([testNode(), place()]);
    const sender = await node.sender(port({ fileName: "daily.csv" }));
    const rivals = ["same", "same", "other"].map((text) => node.outgoing(text));
    const results = await Promise.allSettled(rivals.map((outgoing) => sender.send(outgoing)));
    expect(results.map(({ reason }) => reason?.code)).toEqual([undefined, "file.exists", "file.exists"]);
    await expect(sender.send({ ...rivals[1], repeat: true })).rejects.toMatchObject({ code: "file.exists" });
    const restarted = await node.sender(port({ fileName: "daily.csv" }));
    const later = node.outgoing("same", { repeat: true, publishedAt: Date.now() + 5_000 });
    await expect(restarted.send(later)).rejects.toMatchObject({ code: "file.exists" });
    expect([namesIn(folder), textOf(folder, "daily.csv")]).toEqual([["daily.csv"], "same"]);
  });

  test("two ports that write one name at once lose neither file", async () => {
    const [node, { folder, port }] = await Promise.all([testNode(), place()]);
    const senders = await Promise.all([1, 2].map(() => node.sender(port({ fileName: "%SourceFileName%" }))));
    for (const name of "abcde") {
      const context = new Context().write("FILE.ReceivedFileName", name);
      const sends = senders.map((sender, n) => sender.send(node.outgoing(String(n), {}, context)));
      const results = await Promise.allSettled(sends);
      expect(results.flatMap(({ status }, n) => (status === "fulfilled" ? String(n) : []))).toEqual([
        textOf(folder, name),
      ]);
    }
  });

  test("ADP-13 ADP-15 overwrites or appends when told to, by way of a temporary folder", async () => {
    const [node, { folder, port }] = await Promise.all([testNode(), place()]);
    for (const copyMode of ["overwrite", "append"]) {
      const settings = { folder: `${folder}/${copyMode}`, temporaryFolder: `${folder}/spool` };
      const sender = await node.sender(port({ ...settings, fileName: "a.txt", copyMode }));
      await Promise.all(["1", "2", "3"].map((text) => sender.send(node.outgoing(text))));
    }
    expect([textOf(folder, "overwrite/a.txt"), textOf(folder, "append/a.txt")]).toEqual(["3", "123"]);
    expect(namesIn(`${folder}/spool`)).toEqual([]);
  });

  test("a repeat finishes an appended record that was torn", async () => {
    const [node, { folder, line, port }] = await Promise.all([testNode(), place()]);
    put(folder, "log.txt", "first\n");
    const sender = await node.sender(port({ fileName: "log.txt", copyMode: "append" }));
    const outgoing = node.outgoing("second\n");
    line.cutAt = () => textOf(folder, "log.txt") === "first\nsecond\n";
    await expect(sender.send(outgoing)).rejects.toThrow();
    fs.truncateSync(join(folder, "log.txt"), "first\nsec".length);
    await sender.send({ ...outgoing, repeat: true });
    expect([namesIn(folder), textOf(folder, "log.txt")]).toEqual([["log.txt"], "first\nsecond\n"]);
  });

  test("a name from a message stays inside the folder", async () => {
    const [node, { folder, port }] = await Promise.all([testNode(), place()]);
    const sender = await node.sender(port({ fileName: "%SourceFileName%" }));
    const named = (name) => node.outgoing("x", {}, new Context().write("FILE.ReceivedFileName", name));
    for (const name of ["../../out.xml", "a\r\nDELE out.xml"]) await sender.send(named(name));
    expect(namesIn(folder)).toEqual(["%SourceFileName%", "out.xml"]);
  });

  test("ADP-12 with keepFiles takes a file once, across a restart, and again when it changes", async () => {
    const [node, { folder, location }] = await Promise.all([testNode(), place()]);
    put(folder, "prices.xml", "old");
    const stop = await node.receive(location({ keepFiles: true }));
    await until(() => node.stored.length === 1);
    await stop();
    let offers = 0;
    node.aroundCommit = (commit) => (offers++, commit());
    await node.receive(location({ keepFiles: true }));
    await until(() => offers === 1);
    put(folder, "prices.xml", "newer");
    await until(() => node.stored.length === 2);
    expect([textsOf(node), namesIn(folder), offers]).toEqual([["old", "newer"], ["prices.xml"], 2]);
  });

  test("a server that allows no renaming still gives its files, and takes them with uploadInPlace", async () => {
    const [node, { folder, location, port }] = await Promise.all([testNode(), place(limited())]);
    const strict = await node.sender(port());
    await expect(strict.send(node.outgoing("a"))).rejects.toMatchObject({
      hint: expect.stringContaining("uploadInPlace"),
    });
    await strict.close();
    expect(namesIn(folder)).toEqual([]);
    const sender = await node.sender(port({ uploadInPlace: true }));
    await Promise.all(Array.from("abcdef", (text) => sender.send(node.outgoing(text))));
    await sender.close();
    await keepReceiving(node, location());
    await until(() => namesIn(folder).length === 0 && node.receipts.size === 0);
    expect(textsOf(node).sort().join("")).toBe("abcdef");
  });

  test("a wrong password is named, and is tried once for the sends that wait and those that follow", async () => {
    const [node, { line, location, port }] = await Promise.all([testNode(), place()]);
    const sender = await node.sender(port({ password: "wrong-one" }));
    const failure = (text) => sender.send(node.outgoing(text)).catch((error) => error);
    const errors = [...(await Promise.all(Array.from("ab", failure))), await failure("c")];
    expect(errors.map(({ code }) => code)).toEqual(Array(3).fill(`${adapter.name}.login-refused`));
    expect(errors[0].message).not.toContain("wrong-one");
    expect(line.connections).toBe(1);
    await expect(node.receive(location({ password: "wrong-one" }))).rejects.toMatchObject({ code: errors[0].code });
  });

  test("a server that goes away in a large batch fails the location, with one warning", async () => {
    const [node, { folder, line, location }] = await Promise.all([testNode(), place()]);
    for (let n = 0; n < 140; n++) put(folder, `${n}.xml`, String(n));
    let spools = 0;
    const createSpool = () => (++spools === 1 && line.setAway(true), node.outgoing("").spool);
    const faults = await keepReceiving(node, location(), { createSpool });
    await until(() => faults.length > 0);
    expect([node.warnings, spools]).toEqual([[`${adapter.name}.connection`], 128]);
    line.setAway(false);
    await until(() => namesIn(folder).length === 0);
    expect(node.stored).toHaveLength(140);
  });

  test("a missing folder and a silent server are named", async () => {
    const [node, { folder, line, location, port }] = await Promise.all([testNode(), place()]);
    await expect(node.receive(location({ folder: `${folder}/typo` }))).rejects.toThrow(/refused to .*typo/);
    line.silent = true;
    const sender = await node.sender(port({ timeout: "100ms" }));
    await expect(sender.send(node.outgoing("a"))).rejects.toMatchObject({ code: `${adapter.name}.connection` });
  });
}
