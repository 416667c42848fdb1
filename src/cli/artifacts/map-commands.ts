import type { Command } from "commander";
import { databaseOption } from "./database-option.ts";
import { lazily } from "../lazily.ts";

const actions = lazily(() => import("./map-actions.ts"));

export function addMapCommands(program: Command): void {
  const map = program.command("map").description("run a map, or print its XSLT");

  map
    .command("run")
    .description("run a map and print the result")
    .argument("<map>", "a .btm, a stylesheet, or a map in TypeScript that waybill.yaml lists")
    .argument(
      "<inputs...>",
      "the documents, or - for standard input; for a map with several sources, one of each in order",
    )
    .option("--out <folder>", "write each result to a file in this folder, named after its input")
    .option("--asserts", "let Assert functoids fire, as in a debug build")
    .addOption(databaseOption())
    .action(actions.run);

  map
    .command("xslt")
    .description("print the XSLT 1.0 that a map compiles to")
    .argument("<map>", "a .btm file")
    .action(actions.xslt);
}
