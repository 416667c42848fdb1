import type { Command } from "commander";
import { withTarget, type TargetOptions } from "./store-option.ts";

export function addBamCommands(program: Command): void {
  withTarget(program.command("bm [words...]"))
    .description("run a command of BizTalk's BAM utility, such as `deploy-all -DefinitionFile:Orders.xml`")
    .option("--json", "print lists as JSON")
    .allowUnknownOption()
    .action(async (words: string[], options: TargetOptions) => (await import("./bm/run.ts")).bm(words, options));

  withTarget(program.command("bttdeploy <words...>"))
    .description("apply a BAM tracking profile, or with /remove take it away")
    .allowUnknownOption()
    .action(async (words: string[], options: TargetOptions) => (await import("./bm/run.ts")).bttdeploy(words, options));
}
