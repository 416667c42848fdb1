import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../base/index.ts";
import { Context } from "../../messages/index.ts";
import { translateBinding } from "../binding-options.ts";
import { until } from "../conformance/test-node.ts";
import { dynamicEndpoints } from "../dynamic.ts";
import { behavesAsRemoteFolder, namesIn, placeOn } from "../folders/remote/test-support/behaviour.ts";
import { password, run } from "../remote/test-support/servers.ts";
import { describeWith } from "../remote/test-support/suites.ts";
import { endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { sftpAdapter } from "./sftp-adapter.ts";
import { Sshd } from "./test-support/sshd.ts";

describeWith("SFTP against OpenSSH", Sshd, (server) => {
  behavesAsRemoteFolder(sftpAdapter, server, () => ({ ...server().login(), user: "limited" }));

  /** Resolves with the error, if the send fails. */
  async function trySend(settings) {
    const [node, { folder, port }] = await Promise.all([testNode(), placeOn(sftpAdapter, server())]);
    const error = await (await node.sender(port(settings))).send(node.outgoing("a")).catch((fault) => fault);
    expect(namesIn(folder)).toHaveLength(error ? 0 : 1);
    return error;
  }

  test("ADP-14 trusts any one of the server's keys, in each form of fingerprint", async () => {
    const [sha256, md5] = ["sha256", "md5"].map((hash) => server().fingerprint("host-ecdsa", hash));
    const winScp = `ecdsa-sha2-nistp256 256 ${sha256.slice("SHA256:".length)}=`;
    for (const hostKey of [sha256, winScp, [`SHA256:${"A".repeat(43)}`, `ecdsa-sha2-nistp256 256 ${md5.slice(4)}`]])
      expect(await trySend({ hostKey })).toBeUndefined();
    expect(await trySend({ hostKey: undefined, acceptAnyHostKey: true })).toBeUndefined();
  });

  test("ADP-14 refuses a server whose key has changed, and shows the new one", async () => {
    server().newKey("stranger", "-t", "ed25519");
    const error = await trySend({ hostKey: server().fingerprint("stranger"), acceptAnyHostKey: true });
    expect(error).toMatchObject({ code: "sftp.host-key", message: expect.stringContaining(server().login().hostKey) });
  });

  test.each([
    ["ed25519", "OpenSSH", "secret"],
    ["rsa", "version=2", "secret"],
    ["ed25519", "version=2", ""],
    ["ed25519", "version=3,passes=1,memory=64", "sécret"],
    ["ecdsa", "version=3,kdf=argon2d,passes=2,memory=64,parallelism=2", "secret"],
    ["rsa", "version=3", ""],
    ["dsa", "version=3", ""],
  ])("ADP-14 signs in with a key of type %s, saved as %s with the passphrase %j", async (type, format, passphrase) => {
    const options = ["-t", type, ...(type === "rsa" ? ["-b", "2048"] : [])];
    const key = server().authorize(server().newKey(`${type}-${format}`, ...options));
    if (format === "OpenSSH") run("ssh-keygen", "-p", "-a", "1", "-N", passphrase, "-f", key);
    else {
      const phrase = server().write("phrase", passphrase);
      run("puttygen", key, "-O", "private", "--ppk-param", format, "--new-passphrase", phrase, "-o", key);
      // As Notepad saves it.
      writeFileSync(key, `\uFEFF${readFileSync(key, "utf8").replaceAll("\n", "\r\n")}`);
    }
    const login = { password: undefined, privateKeyFile: key };
    expect(await trySend({ ...login, passphrase: passphrase || undefined })).toBeUndefined();
    for (const wrong of passphrase ? ["wrong", undefined] : [])
      expect(await trySend({ ...login, passphrase: wrong })).toMatchObject({
        code: "sftp.bad-key",
        message: expect.stringMatching(/passphrase/),
      });
  });

  test("ADP-14 gives both a key and a password to a server that needs both", async () => {
    const privateKeyFile = server().authorize(server().newKey("both", "-t", "ed25519"));
    expect(await trySend({ user: "strict", privateKeyFile })).toBeUndefined();
    expect(await trySend({ user: "strict" })).toMatchObject({
      code: "sftp.login-refused",
      message: expect.stringMatching(/did not accept the password\. It takes: publickey/),
    });
    expect(await trySend({ privateKeyFile: `${privateKeyFile}.pub` })).toMatchObject({ code: "sftp.bad-key" });
  });

  test("replaces a connection that has reached its age, also with the old algorithms on offer", async () => {
    const [node, { folder, line, port }] = await Promise.all([testNode(), placeOn(sftpAdapter, server())]);
    let now = 0;
    const clock = { ...systemClock, now: () => now };
    const sender = await node.sender(port({ reconnectAfter: "1m", oldAlgorithms: true }), { clock });
    for (now of [0, 59_000, 61_000]) await sender.send(node.outgoing("a"));
    expect([namesIn(folder).length, line.connections]).toEqual([3, 2]);
  });

  test("reads a file to its end, though the server misstates its size", async () => {
    const [node, { folder, location }] = await Promise.all([testNode(), placeOn(sftpAdapter, server())]);
    // Linux gives such a file the size 0.
    symlinkSync("/proc/version", `${folder}/version.xml`);
    await node.receive(location());
    await until(() => namesIn(folder).length === 0);
    expect(textsOf(node)).toEqual([readFileSync("/proc/version", "utf8")]);
  });

  test("after a restart, a repeat tells its own file from an equal one by its mark", async () => {
    const [node, { port }] = await Promise.all([testNode(), placeOn(sftpAdapter, server())]);
    const [first, second] = [node.outgoing("same", { repeat: true }), node.outgoing("same", { repeat: true })];
    const send = async (outgoing) => (await node.sender(port({ fileName: "a.xml" }))).send(outgoing);
    await send(first);
    await send(first);
    await expect(send(second)).rejects.toMatchObject({ code: "file.exists" });
  });

  test("PORT-16 a dynamic port takes its login from the message, and its files share a connection", async () => {
    const [node, { folder, line }] = await Promise.all([testNode(), placeOn(sftpAdapter, server())]);
    const resolve = dynamicEndpoints([sftpAdapter], { sftp: { hostKey: server().login().hostKey } });
    const context = new Context().write("SFTP.UserName", "partner").write("SFTP.Password", password);
    const services = { baseFolder: node.folder, clock: systemClock };
    const at = (name) => resolve(`sftp://127.0.0.1:${line.port}/${folder}/${name}`, context);
    const senders = await Promise.all(["a.xml", "b c.xml"].map((name) => at(name).open(services)));
    for (const sender of senders) await sender.send(node.outgoing("x"));
    for (const sender of senders) await sender.close();
    expect([namesIn(folder), line.connections]).toEqual([["a.xml", "b c.xml"], 1]);
    expect(() => at("../a.xml")).toThrow(/step out/);
  });
});

const translate = (side, address, options) => translateBinding(sftpAdapter[side], address, Object.entries(options));
const lintOf = (settings) => sftpAdapter.send.lint(sftpAdapter.send.settings.parse(settings), { twoWay: false });

test("ADP-14 ADP-15 reads a binding", () => {
  const hostKey = "ssh-rsa 2048 00:11:22:33:44:55:66:77:88:99:aa:bb:cc:dd:ee:ff";
  const shared = {
    UserName: "u",
    SSHServerHostKey: hostKey,
    EncryptionCipher: "Auto",
    ProxyType: "None",
    ProxyPort: 1,
  };
  const receive = { ...shared, Password: null, PollingInterval: 2, PollingIntervalUnit: "Minutes" };
  expect(translate("receive", "sftp://partner.example:2222//srv/in/*.csv", receive)).toEqual({
    settings: {
      host: "partner.example",
      port: "2222",
      folder: "/srv/in",
      user: "u",
      password: "******",
      hostKey,
      mask: "*.csv",
      pollEvery: "2m",
    },
    problems: [],
  });
  const send = { ...shared, ClientAuthenticationMode: "PublicKeyAuthentication", PrivateKey: "C:\\k.ppk" };
  const { settings, problems } = translate("send", "sftp://h/out/LIST", {
    ...send,
    AppendIfExists: false,
    ProxyType: "SOCKS5",
  });
  expect(sftpAdapter.send.settings.parse(settings)).toMatchObject({
    folder: "out",
    fileName: "LIST",
    copyMode: "create",
  });
  expect(problems.map(({ symbol, kind }) => `${symbol} ${kind}`)).toEqual([
    "ProxyType unsupported",
    "AppendIfExists warning",
  ]);
  expect(lintOf(settings)).toMatchObject([{ key: "privateKeyFile", needsOverlay: true }]);
});

test("ADP-14 a port needs a host key", () => {
  const login = { host: "h", user: "u", password: "p" };
  expect(lintOf(login)).toMatchObject([{ kind: "invalid", message: expect.stringMatching(/hostKey is missing/) }]);
  expect(lintOf({ ...login, hostKey: "CHANGE_ME" })).toMatchObject([{ key: "hostKey", needsOverlay: true }]);
  expect(lintOf({ ...login, acceptAnyHostKey: true })).toMatchObject([{ code: "sftp.any-host-key" }]);
});

test("~ is the user's own folder", () => {
  const folderOf = (folder) => sftpAdapter.send.settings.parse({ host: "h", user: "u", folder }).folder;
  expect(["~", "~/", "~/in", "~in", "/~/in"].map(folderOf)).toEqual([".", ".", "in", "~in", "/~/in"]);
});

test("a port that speaks another protocol is named as such", async () => {
  const ftp = createServer((socket) =>
    socket
      .on("error", () => {})
      .resume()
      .end("220 Ready\r\n"),
  );
  await once(ftp.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void ftp.close());
  const login = { host: "127.0.0.1", port: ftp.address().port, user: "u", password: "p", acceptAnyHostKey: true };
  const node = await testNode();
  const sending = (await node.sender(endpointOf(sftpAdapter.send, login))).send(node.outgoing("a"));
  await expect(sending).rejects.toMatchObject({ hint: expect.stringContaining("use the ftp adapter") });
});
