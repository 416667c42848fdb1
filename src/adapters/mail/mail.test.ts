import { describe, expect, test } from "vitest";
import { defaultLimits } from "../../base/index.ts";
import { translateBinding } from "../binding-options.ts";
import { receiveChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { imapAdapter } from "../imap/imap-adapter.ts";
import { pop3Adapter } from "../pop3/pop3-adapter.ts";
import { describeWith, keepReceiving, lineTo } from "../remote/test-support/suites.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { Dovecot } from "./test-support/dovecot.ts";

const lines = (text: string) => text.replace(/^ +/gm, "").replaceAll("\n", "\r\n");
const mailOf = (content: Buffer | string) =>
  lines(`MIME-Version: 1.0
    Content-Type: application/octet-stream
    Content-Transfer-Encoding: base64

    ${Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\n")}\n`);

const nested = lines(`From: =?utf-8?Q?Malm=C3=B6_Shop?= <shop@partner.test>
  Subject: =?windows-1252?Q?Order_=80?=
  \t4711
  MIME-Version: 1.0
  Content-Type: multipart/mixed; boundary=outer

  --outer
  Content-Type: multipart/related; boundary=inner

  --inner
  Content-Type: text/html

  <img src="cid:logo">
  --inner
  Content-Type: image/png
  Content-ID: <logo>
  Content-Transfer-Encoding: base64

  UE5H
  --inner--
  --outer
  Content-Type: text/xml; name=order.xml

  <Order/>
  --outer--\n`);

describeWith("mail against Dovecot", Dovecot, (server) => {
  async function mailboxOn(adapter, port = adapter.name) {
    const { login, post, names } = server().newMailbox();
    const line = await lineTo(server().ports[port]);
    const settings = { ...login, port: line.port, security: "none", pollEvery: "20ms" };
    const deliver = async (content) => {
      const name = post(mailOf(content));
      // The server may be moving it from one of its folders to the other.
      await until(() => ![...names(), ...names()].some((each) => each.startsWith(name)));
    };
    return {
      line,
      post,
      names,
      deliver,
      location: (more = {}) => endpointOf(adapter.receive, { ...settings, ...more }),
    };
  }

  describe.each([pop3Adapter, imapAdapter])("$name", (adapter) => {
    const start = (port?) => Promise.all([testNode(), mailboxOn(adapter, port)]);

    conforms(adapter.name, receiveChecks, async () => {
      const { location, deliver } = await mailboxOn(adapter);
      return { endpoint: location(), deliver };
    });

    test("F20 ADP-26 picks the body by its type, and keeps every other part", async () => {
      const [node, { location, post }] = await start();
      post(nested);
      await node.receive(location({ bodyContentType: "text/xml" }));
      await until(() => node.stored.length > 0);
      const { context, parts } = node.stored[0].message;
      expect(parts.map(({ contentType, body }) => `${contentType} ${String(body.bytes)}`)).toEqual([
        "text/xml <Order/>",
        'text/html <img src="cid:logo">',
        "image/png PNG",
      ]);
      expect(parts[0].context.text("MIME.FileName")).toBe("order.xml");
      expect(Object.fromEntries(context.promoted)).toEqual({
        "POP3.From": "Malmö Shop <shop@partner.test>",
        "POP3.Subject": "Order €\t4711",
      });
    });

    test.each([
      ["text/xml", "application/xml"],
      ["application/xml", "text/xml"],
    ])("asked for %s it takes an attachment of %s, whose name is the source's", async (bodyContentType, sent) => {
      const [node, { location, post }] = await start();
      post(nested.replace(/text\/xml/i, sent));
      await node.receive(location({ bodyContentType }));
      await until(() => node.stored.length > 0);
      const name = node.stored[0].message.context.text("FILE.ReceivedFileName");
      expect([textsOf(node), name]).toEqual([["<Order/>"], "order.xml"]);
    });

    test("takes a mail that is not MIME, and suspends one that is broken, whole", async () => {
      const [node, { location, post, names }] = await start();
      const broken = nested.replace("--outer--", "");
      for (const mail of [lines("Subject: Plain\n\n.\n..two dots\n"), broken, mailOf("x".repeat(2_000))]) post(mail);
      await node.receive(location(), { limits: { ...defaultLimits, bodyBytes: 2_000 } });
      await until(() => node.stored.length === 2 && names().length === 1);
      expect(textsOf(node)).toEqual([".\r\n..two dots\r\n", broken]);
      expect(node.stored.map(({ fault }) => fault?.code)).toEqual([undefined, "mime.malformed"]);
      expect(node.warnings).toEqual(["limit.too-large"]);
    });

    test("F21 one message for each mail and one connection, wherever it is cut", async () => {
      const [node, { line, location, deliver }] = await start();
      await keepReceiving(node, location());
      const sent = [];
      const commands = adapter === pop3Adapter ? "USER LIST UIDL RETR DELE QUIT" : "SEARCH SIZE PEEK STORE EXPUNGE";
      for (const command of commands.split(" ")) {
        for (const afterReply of [false, true]) {
          let isSent = false;
          line.cutAt = (chunk, fromServer) =>
            (isSent ||= !fromServer && chunk.includes(command)) && fromServer === afterReply;
          sent.push(`${command} ${afterReply}`);
          await deliver(sent.at(-1));
          await until(() => !line.cutAt);
        }
      }
      expect([textsOf(node), line.mostAtOnce]).toEqual([sent, 1]);
    });

    test.each(["tls", "starttls"])("checks the certificate with security %s", async (security) => {
      const [node, { location, deliver }] = await start(security === "tls" ? `${adapter.name}s` : adapter.name);
      await expect(node.receive(location({ security }))).rejects.toMatchObject({ code: `${adapter.name}.certificate` });
      await node.receive(location({ security, tls: { caFile: server().caFile } }));
      await deliver("a");
      expect(textsOf(node)).toEqual(["a"]);
    });

    test("names a wrong password and a silent server", async () => {
      const [node, { line, location }] = await start();
      const refused = node.receive(location({ password: "wrong" }));
      await expect(refused).rejects.toMatchObject({ code: `${adapter.name}.login-refused` });
      line.silent = true;
      const unanswered = node.receive(location({ timeout: "100ms" }));
      await expect(unanswered).rejects.toMatchObject({ code: `${adapter.name}.connection` });
    });
  });

  test("ADP-26 signs in with APOP, and without applyMIME the body is the whole mail", async () => {
    const [node, { location, post }] = await Promise.all([testNode(), mailboxOn(pop3Adapter)]);
    post(nested);
    await node.receive(location({ apop: true, mime: false }));
    await until(() => node.stored.length > 0);
    expect(textsOf(node)).toEqual([nested]);
  });

  test("IMAP hears of new mail at once, and moves it or marks it as read", async () => {
    const [node, moved, kept] = await Promise.all([testNode(), mailboxOn(imapAdapter), mailboxOn(imapAdapter)]);
    await node.receive(moved.location({ moveTo: "Taken", pollEvery: "1h" }));
    await moved.deliver("moved");
    await node.receive(kept.location({ keepMail: true }));
    kept.post(mailOf("kept"));
    await until(() => kept.names()[0]?.endsWith("S"));
    expect([textsOf(node), moved.names(".Taken").length]).toEqual([["moved", "kept"], 1]);
  });
});

test("ADP-26 reads a POP3 binding", () => {
  const options = {
    serverPort: "0",
    password: "******",
    authenticationScheme: "Basic",
    sslRequired: "true",
    bodyPartIndex: "2",
  };
  expect(translateBinding(pop3Adapter.receive, "POP3://mail.example#orders", Object.entries(options))).toEqual({
    settings: {
      host: "mail.example",
      security: "tls",
      user: "orders",
      password: "******",
      pollEvery: "5m",
      bodyIndex: 2,
    },
    problems: [],
  });
});
