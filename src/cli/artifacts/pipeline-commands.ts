import type { Command } from "commander";
import { lazily } from "../lazily.ts";
import { addPair } from "./pipeline-settings.ts";

export function addPipelineCommands(program: Command): void {
  program
    .command("pipeline")
    .description("try a pipeline")
    .command("run")
    .description("run a file through a pipeline, and show what comes out")
    .argument("<pipeline>", "a default pipeline, a .btp by path or .NET name, or components with commas between them")
    .argument("<file>", "the input, or - for standard input")
    .option("--app <dir>", "the application whose schemas and components to use (default: around the .btp, or here)")
    .option("--set <name=value>", "override a setting, as a port can", addPair, {})
    .option("--property <key=value>", "write a property on the input", addPair, {})
    .option("--out <dir>", "save each document as a file")
    .option("--summary", "show only the failures and the totals")
    .option("--json", "list the documents as JSON")
    .action(lazily(() => import("./pipeline-run.ts")).runPipeline);
}
