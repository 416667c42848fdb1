import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { describeError, hasCode, WaybillError, type Blame } from "../base/index.ts";
import { addAccessCommands } from "./administration/access-commands.ts";
import { addBamCommands } from "./administration/bam-commands.ts";
import { addInstanceCommands } from "./administration/instance-commands.ts";
import { addPartyCommands } from "./administration/party-commands.ts";
import { addSsoCommands } from "./administration/sso-commands.ts";
import { addStoreCommands } from "./administration/store-commands.ts";
import { addTrackingCommands } from "./administration/tracking-commands.ts";
import { addApplicationCommands } from "./applications/application-commands.ts";
import { addBpelCommands } from "./artifacts/bpel-commands.ts";
import { addCompareCommands } from "./artifacts/compare-commands.ts";
import { addMapCommands } from "./artifacts/map-commands.ts";
import { addPipelineCommands } from "./artifacts/pipeline-commands.ts";
import { addRuleCommands } from "./artifacts/rule-commands.ts";
import { addSchemaCommands } from "./artifacts/schema-commands.ts";
import { addWsdlCommands } from "./artifacts/wsdl-commands.ts";
import { addProjectCommands } from "./project/project-commands.ts";
import { addServerCommands } from "./server/server-commands.ts";

const exitCodes: Readonly<Record<Blame, number>> = { input: 1, usage: 2, environment: 3 };

/** Each command imports what it needs when it runs, so that the others start quickly. */
export async function runProgram(argv: readonly string[]): Promise<void> {
  // With no -V, which would swallow the -View:Name of `bm`.
  const program = new Command("waybill")
    .description(manifest.description)
    .version(manifest.version, "--version")
    .exitOverride();
  program.showHelpAfterError("Add --help to see how to call it.");
  addServerCommands(program);
  addProjectCommands(program);
  addApplicationCommands(program);
  addInstanceCommands(program);
  addTrackingCommands(program);
  addAccessCommands(program);
  addStoreCommands(program);
  addSsoCommands(program);
  addPartyCommands(program);
  addSchemaCommands(program);
  addPipelineCommands(program);
  addMapCommands(program);
  addCompareCommands(program);
  addWsdlCommands(program);
  addBpelCommands(program);
  addRuleCommands(program);
  addBamCommands(program);

  process.stdout.on("error", (error) => process.exit(hasCode(error, "EPIPE") ? 0 : report(error)));
  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCodes.usage;
  const expected = error instanceof WaybillError || (error instanceof Error && "syscall" in error);
  console.error(expected ? `error: ${describeError(error)}` : error);
  return exitCodes[error instanceof WaybillError ? error.blame : "environment"];
}
