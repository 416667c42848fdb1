import type { Command } from "commander";
import { lazily } from "../lazily.ts";

export function addBpelCommands(program: Command): void {
  program
    .command("bpel")
    .description("exchange processes with other BPEL tools")
    .command("export")
    .description("write an orchestration as WS-BPEL 2.0 with its WSDL, and list what that loses")
    .argument("<orchestration>", "its name")
    .argument("[folder]", "the application", ".")
    .requiredOption("--out <folder>", "where to write the files; keep it outside the application")
    .option("--force", "replace files that exist")
    .option("--json", "list the losses as JSON")
    .action(lazily(() => import("./bpel-export.ts")).exportProcess);
}
