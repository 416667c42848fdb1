import type { Command } from "commander";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const actions = lazily(() => import("./bm/run.ts"));

export function addBamCommands(program: Command): void {
  withTarget(program.command("bm [words...]"))
    .description("run a command of BizTalk's BAM utility, such as `deploy-all -DefinitionFile:Orders.xml`")
    .option("--json", "print lists as JSON")
    .allowUnknownOption()
    .action(actions.bm);

  withTarget(program.command("bttdeploy <words...>"))
    .description("apply a BAM tracking profile, or with /remove take it away")
    .allowUnknownOption()
    .action(actions.bttdeploy);
}
