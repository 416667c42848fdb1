import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { skips } from "../../base/test-support/skipping.ts";
import { application, failure } from "../test-support/harness.ts";

const missing = skips("S/MIME", spawnSync("openssl", ["version"]).status !== 0 && "openssl is not installed");

describe.skipIf(missing)("S/MIME against openssl", () => {
  let folder;
  let app;
  const openssl = (line, input) => execFileSync("openssl", line.split(" "), { cwd: folder, input, stdio: "pipe" });
  const entity = "Content-Type: text/xml\r\n\r\n<Order>\r\n</Order>";
  const ours = { certificate: "us.pem", privateKey: "us.key", passphrase: "sesame" };
  const decode = async (input, settings) =>
    (await app.receive([{ mimeDecoder: { ...ours, trustedCertificates: "ca.pem", ...settings } }], input))[0];
  const encode = async (settings) =>
    (await app.send([{ mimeEncoder: { ...ours, transferEncoding: "8bit", ...settings } }], "<Order/>")).bytes;
  const signed = (options = "", signer = "partner") =>
    openssl(`cms -sign -signer ${signer}.pem -inkey ${signer}.key ${options}`.trim(), entity);

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "waybill-smime-"));
    app = application({ baseFolder: folder });
    const make = (name, options) =>
      openssl(`req -x509 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${options}`);
    const elliptic = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    make("ca", elliptic);
    make("stranger", elliptic);
    make("partner", "-newkey rsa:2048 -nodes -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE");
    make("underling", `${elliptic} -CA partner.pem -CAkey partner.key`);
    const published = "-addext crlDistributionPoints=URI:http://ca.test/ca.crl";
    make("revocable", `${elliptic} -CA ca.pem -CAkey ca.key ${published}`);
    make("us", "-newkey rsa:2048 -passout pass:sesame");
    writeFileSync(join(folder, "index"), "");
    writeFileSync(
      join(folder, "ca.cnf"),
      "[ca]\ndefault_ca=d\n[d]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=9\n",
    );
    openssl("ca -config ca.cnf -cert ca.pem -keyfile ca.key -revoke partner.pem");
    openssl("ca -config ca.cnf -cert ca.pem -keyfile ca.key -gencrl -out ca.crl");
    const lapsed = "-crl_lastupdate 20200101000000Z -crl_nextupdate 20200201000000Z";
    openssl(`ca -config ca.cnf -cert ca.pem -keyfile ca.key -gencrl ${lapsed} -out old.crl`);
  }, 60_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test.each(["", "-nodetach", "-nodetach -stream", "-noattr", "-md sha1", "-keyid", "-keyopt rsa_padding_mode:pss"])(
    "verifies what openssl signs with %j",
    async (options) => {
      const { text, written } = await decode(signed(options));
      expect(text).toBe("<Order>\r\n</Order>");
      const fingerprint = openssl("x509 -in partner.pem -noout -fingerprint -sha1").toString();
      expect(written["BTS.SignatureCertificate"]).toBe(fingerprint.split("=")[1].replace(/\W/g, ""));
    },
  );

  test("verifies a message whose line ends were changed, and a signer that is trusted by itself", async () => {
    expect((await decode(signed().toString().replaceAll("\r\n", "\n"))).text).toBe("<Order>\n</Order>");
    expect((await decode(signed("-nocerts", "stranger"), { trustedCertificates: ["stranger.pem"] })).text).toContain(
      "<Order>",
    );
  });

  test.each(["-des3", "-aes128", "-aes256 -stream -keyid", "-aes192 -keyopt rsa_padding_mode:oaep"])(
    "decrypts what openssl encrypts with %s",
    async (options) => {
      expect((await decode(openssl(`cms -encrypt -recip us.pem ${options}`, signed()))).text).toBe(
        "<Order>\r\n</Order>",
      );
    },
  );

  test("refuses what is changed, unsigned, partly signed, untrusted, revoked or for another", async () => {
    expect(await failure(decode(signed().toString().replace("<Order>", "<Other>")))).toMatch(/^smime.bad-signature/);
    expect(await failure(decode(`MIME-Version: 1.0\r\n${entity}`))).toMatch(/^smime.unsigned/);
    const partly = `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n${entity}\n--b\n${signed().toString()}\n--b--`;
    expect(await failure(decode(partly))).toMatch(/^smime.unsigned/);
    expect((await decode(partly, { allowUnsigned: true })).written).not.toHaveProperty("BTS.SignatureCertificate");
    expect(await failure(decode(signed("", "stranger")))).toMatch(/^smime.untrusted .*CN=stranger/);
    expect(await failure(decode(signed("-certfile partner.pem", "underling")))).toMatch(/^smime.untrusted/);
    expect(await failure(decode(signed(), { revocationLists: "ca.crl" }))).toMatch(/CN=partner.* has been revoked/);
    expect(await failure(decode(openssl("cms -encrypt -aes128 partner.pem", entity)))).toMatch(/^smime.not-for-us/);
    expect(await failure(decode(openssl("cms -encrypt -aes-128-gcm us.pem", entity)))).toMatch(/^smime.unsupported/);
  });

  test("a certificate that its issuer can revoke is not trusted without a current list", async () => {
    const mail = signed("", "revocable");
    for (const settings of [{}, { revocationLists: "old.crl" }])
      expect(await failure(decode(mail, settings))).toMatch(/^smime.revocation-unknown .*CN=revocable/);
    for (const settings of [{ revocationLists: "ca.crl" }, { checkRevocation: false }])
      expect((await decode(mail, settings)).text).toContain("<Order>");
  });

  test.each(["ClearSign", "BlobSign"])("PIPE-23 openssl verifies %s", async (signature) => {
    expect(openssl("cms -verify -CAfile us.pem", await encode({ signature })).toString()).toMatch(/\r\n\r\n<Order\/>$/);
  });

  test.each([
    [undefined, "aes-128-cbc"],
    [0, "des-ede3-cbc"],
    ["AES256", "aes-256-cbc"],
  ])("PIPE-23 openssl decrypts and verifies the algorithm %s", async (algorithm, name) => {
    const sent = await encode({
      signature: "blobSign",
      encrypt: true,
      algorithm,
      recipientCertificates: "partner.pem",
    });
    expect(openssl("cms -cmsout -print", sent).toString()).toContain(name);
    const opened = openssl("cms -decrypt -recip partner.pem -inkey partner.key", sent);
    expect(openssl("cms -verify -CAfile us.pem", opened).toString()).toMatch(/<Order\/>$/);
  });

  test("PIPE-23 refuses settings that cannot work, and never shows a passphrase", async () => {
    const reasons = (settings) => app.findings("send", [{ mimeEncoder: settings }]).map(({ message }) => message);
    expect(reasons({ signature: "clearSign", encrypt: true })).toEqual([expect.stringMatching(/cannot be combined/)]);
    expect(reasons({ signature: "blobSign" })).toEqual([expect.stringMatching(/Signing needs a key/)]);
    expect(reasons({ encrypt: true, algorithm: "RC2" })).toEqual([expect.stringMatching(/RC2 is not supported/)]);
    const wrong = await failure(encode({ signature: "blobSign", passphrase: "barley" }));
    expect(wrong).toMatch(/us.key is not a private key/);
    expect(wrong).not.toContain("barley");
  });
});
