// Runs the basic, structured and scope processes of uniba-dsg/betsy, and compares the replies with what it expects.
//   node bench/run.mjs bench/conformance/betsy.ts <betsy>/pebl-builder/src/main [name pattern]
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeError, hasCode } from "../../src/base/index.ts";
import { testApplication, type TestApplication } from "../../src/testing/index.ts";

interface Step {
  readonly call: string;
  readonly args: string;
}

const [suite = "", only = ""] = process.argv.slice(2);
const files = join(suite, "resources/files/bpel");
const groups = { basic: "BasicActivity", structured: "StructuredActivity", scopes: "Scope" };
const wsdl = "http://dsg.wiai.uniba.de/betsy/activities/wsdl";
const [undeclaredFault, declaredFault, slowCall] = [-5, -6, 100];
const stepForm = /\.\s*(send\w+|waitFor|buildSync\w+|assert\w+)\(((?:[^()]|\([^()]*\))*)\)/g;
const element = (space: string, name: string, text = ""): string =>
  `<${name} xmlns="${wsdl}/${space}">${text}</${name}>`;

/** By the name of each process, the steps of each of its test cases. */
function casesOf(group: string): Map<string, Step[][]> {
  const source = readFileSync(join(suite, `java/configuration/bpel/${group}Processes.java`), "utf8")
    .replace(/\s\/\/.*/g, "")
    .replace(/\w+\.UNDECLARED_FAULT/g, String(undeclaredFault))
    .replace(/\w+\.DECLARED_FAULT/g, String(declaredFault));
  const tests = source.matchAll(/Builder\.build\w+\(\s*"([\w-]+)"([^]*?)\)\s*;\s*$/gm);
  const stepsOf = (text: string): Step[] =>
    Array.from(text.matchAll(stepForm), ([, call = "", args = ""]) => ({ call, args }));
  return new Map(Array.from(tests, ([, name, text]) => [name!, text!.split("new BPELTestCase").slice(1).map(stepsOf)]));
}

/** The suite's partner echoes a number, but for the two that make it fail. At its second address it answers 0. */
function stubPartner(app: TestApplication, port: string, isSlow: boolean): void {
  const fault = (detail: string): string =>
    `<s:Fault xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><faultcode>s:Server</faultcode><faultstring>expected Error</faultstring><detail>${detail}</detail></s:Fault>`;
  const answer: Parameters<TestApplication["stub"]>[1] = ({
    text,
    properties,
  }: {
    text: string;
    properties: Record<string, unknown>;
  }) => {
    const value = Number(text.replace(/<[^>]*>/g, ""));
    if (value === undeclaredFault) return fault(element("testpartner", "Error"));
    if (value === declaredFault) return fault(element("testpartner", "testElementFault", String(value)));
    const isSecond = String(properties["BTS.OutboundTransportLocation"]).includes("assigned");
    return element("testpartner", "testElementSyncResponse", isSecond ? "0" : String(value));
  };
  try {
    app.stub(port, answer, { after: isSlow ? "1s" : "0s" });
  } catch (error) {
    if (!hasCode(error, "test.unknown-port")) throw error;
  }
}

/** Says what went otherwise than expected, if anything did. */
async function take({ call, args }: Step, app: TestApplication): Promise<string | undefined> {
  const [input = "", output] = args.replace(/new .*/s, "").match(/-?\d+|"[^"]*"/g) ?? [];
  if (call === "waitFor") return app.advance(`${Number(input)}ms`).then(() => undefined);
  if (call.startsWith("assert")) {
    const times = app.attempts("TestPartnerLink").map(({ at }) => at.getTime());
    const holds = input ? times.length === Number(input) : new Set(times).size < times.length;
    return holds ? undefined : `${call} fails`;
  }
  const kind = call === "sendAsync" ? "Async" : call === "sendSyncString" ? "SyncString" : "Sync";
  const request = element("testinterface", `testElement${kind}Request`, input);
  if (kind === "Async") return app.submit("MyRoleLink", request).then(() => undefined);
  const fault = args.includes("AssertExit") ? "terminated" : /AssertSoapFault\("(\w+)"/.exec(args)?.[1];
  const expectsNothing = output === undefined && fault === undefined;
  const reply = await app.request("MyRoleLink", request, { timeout: "20s" }).catch((error: unknown) => {
    if (!expectsNothing) throw error;
  });
  if (!reply || expectsNothing) return undefined;
  const isFault = reply.text.includes("faultcode") || reply.properties["BTS.FaultName"] !== undefined;
  const found = /Response\b[^>]*>([^<]*)<\//.exec(reply.text)?.[1]?.trim();
  const isRightValue = call.endsWith("AsLeast")
    ? Number(found) >= Number(output)
    : found === output?.replaceAll('"', "");
  const isRightFault = fault
    ? isFault && `${String(reply.properties["BTS.FaultName"])} ${reply.text}`.includes(fault)
    : !isFault;
  return (output === undefined || isRightValue) && isRightFault ? undefined : `${call}(${args}) gave ${reply.text}`;
}

async function run(group: string, name: string, steps: readonly Step[]): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "waybill-betsy-"));
  let app: TestApplication | undefined;
  try {
    const source = readFileSync(join(files, group, `${name}.bpel`), "utf8");
    mkdirSync(join(folder, group));
    const own = readdirSync(join(files, group)).filter(
      (file) => file === `${name}.bpel` || (source.includes(`${file}`) && !file.endsWith(".bpel")),
    );
    for (const file of ["TestInterface.wsdl", "TestPartner.wsdl", ...own.map((each) => join(group, each))])
      cpSync(join(files, file), join(folder, file));
    app = await testApplication(folder);
    const isSlow = new RegExp(`<literal>\\s*${slowCall}\\s*<`).test(source);
    for (const port of ["TestPartnerLink", "OverwritePartnerLink"]) stubPartner(app, port, isSlow);
    for (const step of steps) {
      const failure = await take(step, app);
      if (failure) return failure;
    }
    return undefined;
  } catch (error) {
    return describeError(error);
  } finally {
    await app?.close();
    rmSync(folder, { recursive: true });
  }
}

if (!existsSync(files)) throw new Error("Give the folder pebl-builder/src/main of a copy of uniba-dsg/betsy.");
for (const [group, className] of Object.entries(groups)) {
  const cases = casesOf(className);
  const names = readdirSync(join(files, group)).flatMap((file) => /^(.*)\.bpel$/.exec(file)?.[1] ?? []);
  const chosen = names.filter((name) => new RegExp(only).test(name));
  let passed = 0;
  for (const name of chosen) {
    const all = cases.get(name)?.filter((steps) => steps.length > 0) ?? [];
    let failure = all.length === 0 ? "the suite says nothing of what to expect" : undefined;
    for (const steps of all) failure ??= await run(group, name, steps);
    if (failure) console.log(`  ${name}: ${failure.replace(/\s+/g, " ").slice(0, 400)}`);
    else passed++;
  }
  console.log(`${group}: ${passed} of ${chosen.length}`);
}
