import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../src/adapters/conformance/test-node.ts";
import { Vsftpd } from "../src/adapters/ftp/test-support/vsftpd.ts";
import { describeWith, lineTo } from "../src/adapters/remote/test-support/suites.ts";
import { Sshd } from "../src/adapters/sftp/test-support/sshd.ts";
import { bindingsText, filter, sendPort } from "../src/applications/test-support/bindings.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { by, fields, flatXsd, lines, many, record } from "../src/schemas/test-support/flat-files.ts";
import { escapeText } from "../src/xml/index.ts";
import { drop, eventually, instances, namesIn, startServer, textsIn, waybill } from "./support/waybill.ts";

const rows = flatXsd(record("File", lines, record("Row", { ...by(","), ...many }, fields("Id Note"))));
const quickly = { pollEvery: "50ms", settleFor: "20ms" };
const fromIn = 'BTS.ReceivePortName == "In"';

describeWith("a node and an SFTP server", Sshd, (server) => {
  test("a nightly flat file comes in by SFTP, is mapped, and goes out as XML under its own name", async () => {
    const folder = server().folder();
    const pipeline = [{ flatFileDisassembler: { document: "File.xsd" } }];
    const cwd = scratchFolder({
      "File.xsd": rows,
      "notes.xsl": `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:output omit-xml-declaration="yes"/>
        <xsl:template match="/File"><Notes><xsl:copy-of select="Row/Note"/></Notes></xsl:template></xsl:stylesheet>`,
      "waybill.yaml": JSON.stringify({
        messages: { File: { schema: "File.xsd" }, Notes: { type: "Notes" } },
        maps: { ToNotes: { file: "notes.xsl", from: "File", to: "Notes" } },
        receivePorts: {
          In: {
            maps: ["ToNotes"],
            locations: { Feed: { adapter: "sftp", ...server().login(), ...quickly, folder, mask: "*.csv", pipeline } },
          },
        },
        sendPorts: {
          Share: {
            filter: 'SFTP.ReceivedFileName == "night.csv"',
            adapter: "file",
            folder: "out",
            fileName: "%SourceFileName%",
          },
        },
      }),
    });
    await startServer(["run"], { cwd });
    drop(join(folder, "night.csv"), "1,Malmö\r\n2,b\r\n");
    await eventually(() => expect([namesIn(folder), namesIn(join(cwd, "out"))]).toEqual([[], ["night.csv"]]));
    expect(readFileSync(join(cwd, "out/night.csv"), "utf8")).toContain(
      "<Notes><Note>Malmö</Note><Note>b</Note></Notes>",
    );
  });

  test("files cross from one folder to another whole and once, though the node is killed on the way", async () => {
    const [from, to] = [server().folder(), server().folder()];
    const sftp = { adapter: "sftp", ...server().login() };
    const cwd = scratchFolder({
      "waybill.yaml": JSON.stringify({
        receivePorts: { In: { locations: { Partner: { ...sftp, ...quickly, folder: from } } } },
        sendPorts: { Out: { filter: fromIn, ...sftp, folder: to, fileName: "%SourceFileName%", retry: { count: 0 } } },
      }),
    });
    const names = Array.from({ length: 200 }, (_, n) => `${n}.xml`).sort();
    for (const name of names) drop(join(from, name), name);
    const hasBegun = [
      () => namesIn(from).some((name) => !names.includes(name)),
      () => namesIn(to).some((name) => names.includes(name)),
    ];
    for (const condition of hasBegun) {
      const { stop } = await startServer(["run"], { cwd });
      await until(() => condition() || namesIn(from).length === 0);
      await stop("SIGKILL");
    }
    await startServer(["run"], { cwd });
    await eventually(async () =>
      expect([namesIn(from), await instances({ cwd }), namesIn(to)]).toEqual([[], [], names]),
    );
    expect(textsIn(to)).toEqual(names);
  });

  test("F18 the status shows the fault and the last good poll, and polling recovers from eight cuts", async () => {
    const [folder, line] = [server().folder(), await lineTo(server().port)];
    const location = { adapter: "sftp", ...server().login(), ...quickly, port: line.port, folder };
    const cwd = scratchFolder({
      "waybill.yaml": JSON.stringify({
        receivePorts: { In: { locations: { Partner: location } } },
        sendPorts: { Out: { filter: fromIn, adapter: "file", folder: "out" } },
      }),
    });
    const { adminUrl } = await startServer(["run"], { cwd });
    const status = async () => (await (await fetch(`${adminUrl}/readyz`)).json()).locations[0];
    for (let cuts = 1; cuts <= 8; cuts++) {
      line.cut();
      drop(join(folder, `${cuts}.xml`), "<Order/>");
      await eventually(() => expect(namesIn(folder)).toEqual([]));
    }
    line.setAway(true);
    await eventually(async () => expect(await status()).toMatchObject({ state: "failing", code: "sftp.connection" }));
    const { lastPollAt } = await status();
    expect(lastPollAt).toBeLessThanOrEqual(Date.now());
    line.setAway(false);
    await eventually(async () => expect((await status()).lastPollAt).toBeGreaterThan(lastPollAt));
    expect((await status()).state).toBe("receiving");
    await eventually(() => expect(namesIn(join(cwd, "out"))).toHaveLength(8));
  });
});

describeWith("a node and an FTP server", Vsftpd, (server) => {
  test("F19 ADP-01 a bad record late in a file uploads nothing, and the error names the data", async () => {
    const folder = server().folder();
    const { port, user, password } = server().login();
    const config = `<Config><userName>${user}</userName><password>******</password><passiveMode>False</passiveMode></Config>`;
    const data = `<CustomProps><AdapterConfig vt="8">${escapeText(config)}</AdapterConfig></CustomProps>`;
    const transport = `<PrimaryTransport><Address>ftp://127.0.0.1:${port}/${folder}/%SourceFileName%</Address>
      <TransportType Name="FTP"/><TransportTypeData>${escapeText(data)}</TransportTypeData></PrimaryTransport>`;
    const cwd = scratchFolder({
      "File.xsd": rows,
      "Bindings.xml": bindingsText({
        sendPorts: [sendPort("Out", transport + filter([["BTS.ReceivePortName", 0, "In"]]))],
      }),
      "waybill.yaml": "receivePorts: { In: { locations: { Folder: { adapter: file, folder: in, settleFor: 10ms } } } }",
      "waybill.prod.yaml": "sendPorts: { Out: { pipeline: [flatFileAssembler], password: '${FTP_PASSWORD}' } }",
    });
    await startServer(["run", "--env", "prod"], { cwd, env: { FTP_PASSWORD: password } });
    const row = (note: string) => `<Row><Id>1</Id><Note>${note}</Note></Row>`;
    drop(join(cwd, "in/bad.xml"), `<File>${row("x".repeat(100)).repeat(5_000)}${row("a&#10;b")}</File>`);
    drop(join(cwd, "in/good.xml"), `<File>${row("fine")}</File>`);
    await eventually(async () => {
      const [{ reason }] = await instances({ cwd }, "--status", "suspended");
      expect([reason, namesIn(folder)]).toEqual([expect.stringContaining("Field Note of record Row"), ["good.xml"]]);
    });
  });
});

test("check names what is wrong with the settings that a dynamic port fixes", async () => {
  const adapters = { smtp: { host: "mail.example", prot: 25 }, gopher: {} };
  const cwd = scratchFolder({ "waybill.yaml": JSON.stringify({ sendPorts: { Out: { dynamic: true, adapters } } }) });
  const { code, stdout } = await waybill(["check", "."], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/prot[^]*No adapter named gopher/)]);
});
