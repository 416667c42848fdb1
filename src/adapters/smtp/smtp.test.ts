import PostalMime from "postal-mime";
import { expect, test } from "vitest";
import { bodyOf, Context } from "../../messages/index.ts";
import { translateBinding } from "../binding-options.ts";
import { sendChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { dynamicEndpoints } from "../dynamic.ts";
import { describeWith, lineTo } from "../remote/test-support/suites.ts";
import { conforms, endpointOf, testNode } from "../test-support/rigs.ts";
import { smtpAdapter } from "./smtp-adapter.ts";
import { OpenSmtpd } from "./test-support/opensmtpd.ts";

const contextOf = (properties) => new Context(undefined, Object.entries(properties));
const attachmentsOf = ({ attachments }) =>
  attachments.map(({ filename, content }) => `${filename} ${Buffer.from(content).toString()}`);

describeWith("SMTP against OpenSMTPD", OpenSmtpd, (server) => {
  let count = 0;
  const newName = () => `user${count++}`;
  const port = (settings, security?) => endpointOf(smtpAdapter.send, { ...server().login(security), ...settings });

  async function mailOf(name, wanted = 1) {
    await until(() => server().mailOf(name).length >= wanted);
    return Promise.all(
      server()
        .mailOf(name)
        .map((raw) => PostalMime.parse(raw)),
    );
  }

  /** Sends one message, and returns the mail that came of it. */
  async function sent(settings, { context = {}, parts, files = {}, security = "none" } = {}) {
    const [node, name] = [await testNode(files), newName()];
    const outgoing = node.outgoing("<Order/>", {}, contextOf(context));
    const message = { ...outgoing.message, ...(parts && { parts }) };
    const sender = await node.sender(port({ to: `${name}@partner.test`, ...settings }, security));
    await sender.send({ ...outgoing, message });
    return (await mailOf(name))[0];
  }

  conforms("SMTP", sendChecks, async () => {
    const [name, line] = [newName(), await lineTo(server().ports.plain)];
    let taken = 0;
    line.cutAt = (chunk) => void (taken += chunk.includes("accepted for delivery"));
    const arrived = async () => {
      const byId = new Map((await mailOf(name, taken)).map((mail) => [mail.messageId, mail]));
      return [...byId.values()].map(({ attachments }) => Buffer.from(attachments[0].content));
    };
    return {
      endpoint: port({ to: `${name}@partner.test`, port: line.port, attach: "body" }),
      arrived,
      setAway: line.setAway,
    };
  });

  test("ADP-24 the text is the body part, a setting or a file", async () => {
    const plain = await sent({ subject: "Beställning", readReceipt: true, deliveryReceipt: false });
    expect([plain.subject, plain.text.trim(), plain.attachments]).toEqual(["Beställning", "<Order/>", []]);
    expect(plain.headers).toContainEqual(expect.objectContaining({ key: "disposition-notification-to" }));
    expect((await sent({ text: "Malmö €", charset: "iso-8859-15" })).text.trim()).toBe("Malmö €");
    const files = { "mail.html": "\uFEFF<p>å</p>" };
    expect((await sent({ textFile: "mail.html" }, { files })).html.trim()).toBe("<p>å</p>");
  });

  test("ADP-24 attaches the body, all parts, and files", async () => {
    const parts = [
      { name: "body", body: bodyOf("a\nb") },
      { name: "second", body: bodyOf("2"), context: contextOf({ "MIME.FileName": "../in\\två.pdf" }) },
    ];
    const context = { "MIME.FileName": "order.xml" };
    const given = { parts, context, files: { "terms.txt": "terms\n" } };
    expect(attachmentsOf(await sent({ text: "See", attach: "body" }, given))).toEqual(["order.xml a\nb"]);
    expect(attachmentsOf(await sent({ attach: "all" }, given))).toEqual(["två.pdf 2"]);
    expect(attachmentsOf(await sent({ text: "See", attach: "all", attachments: ["terms.txt"] }, given))).toEqual([
      "order.xml a\nb",
      "två.pdf 2",
      "terms.txt terms\n",
    ]);
  });

  test("a body from the MIME encoder is the mail's own content", async () => {
    const body = bodyOf("MIME-Version: 1.0\r\nContent-Type: text/html\r\n\r\n<p>x</p>\r\n");
    const mail = await sent({ subject: "S" }, { parts: [{ name: "body", body, contentType: "message/rfc822" }] });
    expect([mail.subject, mail.html.trim()]).toEqual(["S", "<p>x</p>"]);
  });

  test("a part that is itself multipart or a mail keeps its bytes", async () => {
    const form = "--b\r\nContent-Type: text/plain\r\n\r\nx\r\n--b--\r\n";
    const parts = [
      { name: "form", body: bodyOf(form), contentType: "multipart/form-data; boundary=b" },
      { name: "mail", body: bodyOf("Subject: a\r\n\r\nb"), contentType: "message/rfc822" },
    ];
    expect(attachmentsOf(await sent({ text: "See", attach: "all" }, { parts }))).toEqual([
      `form ${form}`,
      "mail Subject: a\r\n\r\nb",
    ]);
  });

  test("a domain outside ASCII reaches the server as DNS spells it", async () => {
    const line = await lineTo(server().ports.plain);
    let said = "";
    line.cutAt = (chunk) => void (said += chunk);
    await sent({ from: "a@müller.test", port: line.port });
    expect(said).toContain("MAIL FROM:<a@xn--mller-kva.test>");
  });

  test("ADP-25 a macro with no value stays in the subject, and fails an address", async () => {
    const context = { "BTS.SourceParty": "A: B", "BTS.DestinationParty": "copy@partner.test" };
    const mail = await sent({ subject: "%SourceParty% %SourcePartyQualifier%", cc: "%DestinationParty%" }, { context });
    expect([mail.subject, (await mailOf("copy"))[0].messageId]).toEqual([
      "A: B %SourcePartyQualifier%",
      mail.messageId,
    ]);
    await expect(sent({ to: "%DestinationParty%" })).rejects.toMatchObject({ code: "smtp.bad-mail" });
  });

  test.each([
    { "SMTP.Subject": "a\r\nBcc: spy@partner.test" },
    { "SMTP.CC": "a@partner.test\r\nRCPT TO:<spy@partner.test>" },
    { "SMTP.CC": "no address" },
    { "SMTP.Attachments": "../private.txt" },
    { "SMTP.EmailBodyFile": "../private.txt" },
  ])("a message's value becomes no header and no path: %j", async (context) => {
    const sending = sent({ filesFolder: "files" }, { context, files: { "files/a.txt": "a", "private.txt": "p" } });
    await expect(sending).rejects.toMatchObject({ code: "smtp.bad-mail", advice: { permanent: true } });
  });

  test("signs in over TLS, and names a wrong password, a strange certificate and a server with no TLS", async () => {
    for (const security of ["tls", "starttls"])
      expect((await sent({}, { security })).from.address).toBe("waybill@home.test");
    const codeOf = (settings) => sent(settings, { security: "starttls" }).catch(({ code }) => code);
    expect(await codeOf({ password: "wrong" })).toBe("smtp.login-refused");
    expect(await codeOf({ tls: undefined })).toBe("smtp.certificate");
    expect(await codeOf({ port: server().ports.plain })).toBe("smtp.connection");
  });

  test("connects again when the server takes no more mail on one connection", async () => {
    const [node, name] = [await testNode(), newName()];
    const sender = await node.sender(port({ to: `${name}@partner.test`, connections: 1 }));
    await Promise.all(Array.from({ length: 102 }, () => sender.send(node.outgoing("a"))));
    expect(await mailOf(name, 102)).toHaveLength(102);
  });

  test("a retry goes only to the recipients that were refused", async () => {
    const [node, name] = [await testNode(), newName()];
    const sender = await node.sender(
      port({ to: `${name}@partner.test; later@partner.test, a@elsewhere.test`, port: server().ports.deferring }),
    );
    const outgoing = node.outgoing("a");
    await expect(sender.send(outgoing)).rejects.toMatchObject({ advice: { permanent: false } });
    await expect(sender.send({ ...outgoing, repeat: true })).rejects.toMatchObject({
      message: expect.stringMatching(/2 of 3 .* a@elsewhere.test: 550/),
      advice: { permanent: true },
    });
    expect([(await mailOf("later")).length, (await mailOf(name)).length]).toEqual([1, 1]);
  });

  test("PORT-16 a dynamic port takes the mail from the message, and the server from it or from the port", async () => {
    const node = await testNode({ "files/a.txt": "a" });
    const { host, port: number } = server().login();
    const context = contextOf({
      "SMTP.From": "me@home.test",
      "SMTP.Subject": "Hello",
      "SMTP.EmailBodyText": "Text",
      "SMTP.MessagePartsAttachments": 1,
      "SMTP.SMTPAuthenticate": 0,
    });
    const resolve = (name, fixed?) => dynamicEndpoints([smtpAdapter], fixed)(`mailto:${name}@partner.test`, context);
    expect(() => resolve("nobody")).toThrow(/No mail server/);
    const fixed = resolve("fixed", { smtp: { host, port: number, security: "none", filesFolder: "files" } });
    const named = (context.write("SMTP.SMTPHost", `${host}:${number}`), resolve("named"));
    await (await node.sender(named)).send(node.outgoing("x", {}, context));
    await (await node.sender(fixed)).send(node.outgoing("x", {}, context.write("SMTP.Attachments", "a.txt")));
    const [[first], [second]] = await Promise.all([mailOf("named"), mailOf("fixed")]);
    expect([first.subject, first.text.trim(), attachmentsOf(first)]).toEqual(["Hello", "Text", ["body x"]]);
    expect(attachmentsOf(second)).toEqual(["body x", "a.txt a"]);
  });
});

test("ADP-24 reads a binding", () => {
  const options = { SMTPHost: "mail.example", From: "a@b", SMTPAuthenticate: 1, Username: "u", Password: null };
  const content = {
    EmailBodyText: "Hi",
    EmailBodyTextCharset: "utf-8",
    EmailBodyFileCharset: "x",
    MessagePartsAttachments: 2,
  };
  expect(translateBinding(smtpAdapter.send, "mailto:c@d", Object.entries({ ...options, ...content }))).toEqual({
    settings: {
      to: "c@d",
      security: "none",
      host: "mail.example",
      user: "u",
      password: "******",
      from: "a@b",
      text: "Hi",
      charset: "utf-8",
      attach: "all",
    },
    problems: [],
  });
});
