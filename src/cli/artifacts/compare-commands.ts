import { InvalidArgumentError, Option, type Command } from "commander";
import { databaseOption } from "./database-option.ts";
import { lazily } from "../lazily.ts";
import { addPair } from "./pipeline-settings.ts";

const actions = lazily(() => import("./compare-actions.ts"));

export function addCompareCommands(program: Command): void {
  const compare = program.command("compare").description("replay archived inputs, and compare with BizTalk's outputs");

  replaying(compare.command("map").argument("<map>", "a .btm, a stylesheet, or a map that waybill.yaml lists"))
    .description("replay through a map")
    .addOption(databaseOption())
    .action(actions.throughMap);

  replaying(compare.command("pipeline").argument("<pipeline>", "as for `pipeline run`"))
    .description("replay through a receive or send pipeline")
    .option("--app <dir>", "the application whose schemas and components to use (default: around the .btp, or here)")
    .option("--set <name=value>", "override a setting, as a port can", addPair, {})
    .addOption(databaseOption())
    .action(actions.throughPipeline);

  replaying(compare.command("app").argument("<dir>", "the application"))
    .description("replay through a whole application in a sandbox, from <inputs>/<location>/ to <expected>/<port>/")
    .option("--bindings <file>", "use this binding file in place of any in the folder")
    .option("--env <name>", "lay waybill.<name>.yaml over the settings")
    .option("--replies <folder>", "holds a folder for each two-way send port, with the reply that it gets")
    .option("--order <locations>", "feed the receive locations in this order, such as Orders,Decisions")
    .action(actions.throughApplication);

  comparing(compare.command("folders").argument("<actual>", "the folder of Waybill's outputs"))
    .description("compare outputs that have been captured already")
    .action((actual, expected, options) => actions.run(undefined, actual, expected, options));
}

function replaying(command: Command): Command {
  return comparing(command.argument("<inputs>", "the folder of archived inputs")).option(
    "--keep <folder>",
    "leave the outputs in this empty folder",
  );
}

function comparing(command: Command): Command {
  const append = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  return command
    .argument("<expected>", "the folder of BizTalk's outputs")
    .option("--ignore <path>", "leave out a path, such as /Order/@id or //Created; repeatable", append)
    .option("--mask <pattern>", "leave out the parts of values that a regular expression matches; repeatable", append)
    .option("--ignore-ids", "leave out GUIDs")
    .option("--ignore-times", "leave out times of day, with their dates")
    .addOption(
      new Option("--exact", "also require the same bytes").conflicts(["ignore", "mask", "ignoreIds", "ignoreTimes"]),
    )
    .addOption(new Option("--pair <how>", "pair files only in this way").choices(["name", "content"]))
    .option("--jobs <count>", "threads to use (default: one for each core)", positive)
    .option("--timeout <seconds>", "give up on a file after this long", positive)
    .option("--json", "print the report as JSON");
}

function positive(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(text);
}
