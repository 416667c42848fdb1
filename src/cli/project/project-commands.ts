import type { Command } from "commander";
import { lazily } from "../lazily.ts";

export function addProjectCommands(program: Command): void {
  program
    .command("init")
    .description("make a small working project, without overwriting anything")
    .argument("[dir]", "the project's folder", ".")
    .action(lazily(() => import("./init.ts")).init);

  program
    .command("types")
    .description("write waybill-env.d.ts, which types the bodies of messages in TypeScript")
    .argument("[dir]", "the application's folder", ".")
    .action(lazily(() => import("./types.ts")).types);

  program
    .command("check")
    .description("say of every interface and artifact in a folder whether it runs, and if not, why")
    .argument("[dir]", "the application's folder", ".")
    .option("--json", "print the report as JSON")
    .option("--html <file>", "also write the report as one page, with a diagram of each interface")
    .option("--bindings <file>", "use this binding file in place of any in the folder")
    .option("--env <name>", "lay waybill.<name>.yaml over the settings")
    .action(lazily(() => import("./check.ts")).check);

  program
    .command("stubs")
    .description("write a TypeScript stand-in to fill in for each missing class, functoid, component and adapter")
    .argument("[dir]", "the application's folder", ".")
    .option("--bindings <file>", "use this binding file in place of any in the folder")
    .option("--env <name>", "also write waybill.<name>.yaml, with every Windows path, address and secret to replace")
    .action(lazily(() => import("./stubs.ts")).stubs);

  program
    .command("convert")
    .description("copy an application, with its .odx files as TypeScript and its bindings as waybill.yaml")
    .argument("[dir]", "the application", ".")
    .requiredOption("--out <folder>", "a new folder for the result")
    .option("--bindings <file>", "convert this binding file in place of any in the folder")
    .option("--json", "list what was converted as JSON")
    .action(lazily(() => import("./convert.ts")).convert);
}
