import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { MiB } from "../../base/index.ts";
import { Context } from "../../messages/index.ts";
import { translateBinding } from "../binding-options.ts";
import { until } from "../conformance/test-node.ts";
import { dynamicEndpoints } from "../dynamic.ts";
import { behavesAsRemoteFolder, namesIn, placeOn, put } from "../folders/remote/test-support/behaviour.ts";
import { password } from "../remote/test-support/servers.ts";
import { describeWith } from "../remote/test-support/suites.ts";
import { testNode, textsOf } from "../test-support/rigs.ts";
import { ftpAdapter } from "./ftp-adapter.ts";
import { Vsftpd } from "./test-support/vsftpd.ts";

describeWith("FTP against vsftpd", Vsftpd, (server) => {
  const place = (more = {}) => placeOn(ftpAdapter, server(), { ...server().login(), ...more });
  behavesAsRemoteFolder(ftpAdapter, server, () => ({ ...server().login(), port: server().ports.limited }));

  test.each([
    ["none", false],
    ["starttls", true],
    ["starttls", false],
    ["tls", true],
  ])("ADP-11 carries files both ways with security %s and passive %s", async (security, passive) => {
    const secured = security !== "none" && { tls: { caFile: server().caFile } };
    const port = server().ports[security === "tls" ? "implicit" : "plain"];
    const [node, at] = await Promise.all([testNode(), place({ security, passive, port, ...secured })]);
    const contents = [Buffer.alloc(0), Buffer.from("a\nb"), Buffer.alloc(3 * MiB, "ab\r\n\0")];
    const sender = await node.sender(at.port());
    await Promise.all(contents.map((content) => sender.send(node.outgoing(content))));
    await node.receive(at.location());
    await until(() => namesIn(at.folder).length === 0);
    const taken = node.stored.map(({ bytes }) => bytes).sort((a, b) => a.length - b.length);
    expect(taken.map((bytes, index) => bytes.equals(contents[index]))).toEqual([true, true, true]);
  });

  test("ADP-11 refuses a certificate that is not trusted, before the password is sent", async () => {
    const [node, { line, port }] = await Promise.all([testNode(), place({ security: "starttls" })]);
    let sawLogin = false;
    line.cutAt = (chunk) => void (sawLogin ||= /USER|PASS/.test(chunk.toString()));
    await expect((await node.sender(port())).send(node.outgoing("a"))).rejects.toMatchObject({
      code: "ftp.certificate",
    });
    expect(sawLogin).toBe(false);
  });

  test("by default no password crosses in the clear", async () => {
    const [node, { line, port }] = await Promise.all([testNode(), place({ port: server().ports.limited })]);
    let sawLogin = false;
    line.cutAt = (chunk, fromServer) => void (sawLogin ||= !fromServer && /USER|PASS/.test(chunk.toString()));
    const sender = await node.sender(port({ security: undefined }));
    await expect(sender.send(node.outgoing("a"))).rejects.toMatchObject({ code: "ftp.no-tls" });
    expect(sawLogin).toBe(false);
  });

  test("ADP-11 ADP-13 converts line ends in ASCII, lists with NLST, and runs its commands", async () => {
    const [node, { folder, location, port }] = await Promise.all([testNode(), place({ ascii: true })]);
    const [before, after] = [[`MKD ${folder}/before`], [`RNFR ${folder}/a.txt`, `RNTO ${folder}/a.xml`]];
    await (await node.sender(port({ fileName: "a.txt", before, after, allocate: true }))).send(node.outgoing("a\r\nb"));
    expect([statSync(join(folder, "before")).isDirectory(), readFileSync(join(folder, "a.xml"), "utf8")]).toEqual([
      true,
      "a\nb",
    ]);
    await node.receive(location({ listNames: true, mask: "*", folder: basename(folder) }));
    await until(() => namesIn(folder).length === 1);
    expect(textsOf(node)).toEqual(["a\r\nb"]);
  });

  test("a file that the server removes as it is read is held until it can be stored", async () => {
    const [node, { folder, location }] = await Promise.all([testNode(), place()]);
    put(folder, "once.xml", "only copy");
    let offers = 0;
    node.aroundCommit = (commit) => (++offers === 1 ? Promise.reject(new Error("The store is away.")) : commit());
    await node.receive(location({ after: [`DELE ${folder}/once.xml`] }));
    await until(() => node.stored.length > 0 && node.receipts.size === 0);
    expect(textsOf(node)).toEqual(["only copy"]);
  });

  test("PORT-16 a dynamic port takes its login from the message, and shows no password", async () => {
    const [node, { folder, line }] = await Promise.all([testNode(), place()]);
    const resolve = dynamicEndpoints([ftpAdapter]);
    const context = new Context().write("FTP.PassiveMode", true);
    const endpoint = resolve(`ftp://ftp:${password}@127.0.0.1:${line.port}/${basename(folder)}/a.xml`, context);
    await (await node.sender(endpoint)).send(node.outgoing("a"));
    expect([namesIn(folder), endpoint.address.includes(password)]).toEqual([["a.xml"], false]);
    expect(() => resolve("ftp://h/a.xml", context.write("FTP.UserName", "a\r\nDELE b"))).toThrow(/one line/);
  });
});

const translate = (side, address, options) => translateBinding(ftpAdapter[side], address, Object.entries(options));

test("ADP-11 ADP-12 reads a location's binding", () => {
  const options = { userName: "u", password: "******", useSsl: "True", ftpsConnMode: "Implicit", maxFileSize: "100" };
  const kept = {
    deleteAfterDownload: "False",
    redownloadInterval: "600",
    firewallType: "NoFirewall",
    errorThreshold: "9",
  };
  expect(translate("receive", "ftp://partner.example:990/in/*.*", { ...options, ...kept })).toEqual({
    settings: {
      host: "partner.example",
      port: "990",
      folder: "in",
      user: "u",
      password: "******",
      security: "tls",
      passive: false,
      mask: "*.*",
      pollEvery: "60s",
      maxFileSize: "100MB",
      keepFiles: true,
      retakeChanged: false,
      retakeEvery: "600s",
    },
    problems: [],
  });
});

test("ADP-13 reads a send port's binding, and names what it lacks", () => {
  const options = {
    spoolingFolder: "tmp",
    beforePut: "SITE UMASK 002; NOOP;",
    appendIfExists: "True",
    passiveMode: "True",
  };
  const lacking = { firewallType: "Socks5", clientCertificateHash: "ab", commandLogFilename: "c:\\log", novel: "1" };
  const { settings, problems } = translate("send", "ftp://h:21/out/%MessageID%.xml", { ...options, ...lacking });
  expect(settings).toMatchObject({ temporaryFolder: "tmp", before: ["SITE UMASK 002", "NOOP"], copyMode: "append" });
  expect(problems.map(({ symbol }) => symbol)).toEqual(Object.keys(lacking));
  expect(ftpAdapter.send.settings.safeParse({ ...settings, before: ["CWD x"] }).success).toBe(false);
});
