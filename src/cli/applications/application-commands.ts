import { InvalidArgumentError, Option, type Command } from "commander";
import type * as Applications from "./application-actions.ts";
import { lazily } from "../lazily.ts";
import { withTarget, type TargetOptions } from "../store-option.ts";

const applications = lazily(() => import("./application-actions.ts"));
const deployments = lazily(() => import("./deployment-actions.ts"));

function versionNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give the number of a deployment, as `waybill deployments list` shows it.");
}

const printing = (command: Command): Command => withTarget(command).option("--json", "print JSON");
const previewing = (command: Command): Command =>
  printing(command).option("--dry-run", "check it and say what would change, but change nothing");

export function addApplicationCommands(program: Command): void {
  addDeploymentCommands(program);
  addAppCommands(program.command("apps").description("see, start, stop and remove the applications of a store"));
  addPortCommands(program.command("ports").description("see, start and stop ports, locations and orchestrations"));
  addBindingCommands(program.command("bindings").description("import and export BizTalk binding files"));
  withTarget(program.command("btstask [words...]"))
    .description("run a command of BizTalk's BTSTask, such as `ImportBindings /Source:Orders.xml`")
    .allowUnknownOption()
    .action(lazily(() => import("./btstask/run.ts")).btstask);
}

function addDeploymentCommands(program: Command): void {
  program
    .command("export")
    .argument("[dir]", "the application's folder", ".")
    .description("write an application, with all its environments and no password, to one bundle")
    .option("-o, --output <file>", "the file to write (default: <name>.waybill)")
    .option("--bindings <file>", "take this binding file, and none that is found in the folder")
    .action(deployments.exportBundle);
  previewing(program.command("deploy"))
    .argument("[dir|bundle]", "the application's folder, or a bundle that `export` wrote", ".")
    .description("deploy an application, at once on every running node")
    .option("--env <name>", "lay waybill.<name>.yaml over the configuration")
    .option("--bindings <file>", "use this binding file, and no other that the application has")
    .option("--name <name>", "deploy it under this name")
    .option("--replace <name>", "take the place of this application, which has another name")
    .option("--base-folder <dir>", "where relative paths start on the nodes")
    .option("--digest <digest>", "refuse the bundle unless it has this digest, as `export` printed it")
    .action(deployments.deploy);
  previewing(program.command("rollback [application]"))
    .description("go back to an application's release before the current one (default: the one deployed last)")
    .option("--to <deployment>", "go back to the release that this deployment brought", versionNumber)
    .action(deployments.rollback);

  const group = program.command("deployments").description("see the history of deployments, and drop old ones");
  printing(group.command("list [application]"))
    .description("list every change to the applications, newest first")
    .action(deployments.list);
  withTarget(group.command("remove"))
    .argument("<deployment>", "the deployment that brought it", versionNumber)
    .description("give up an earlier release that has no instances")
    .action(deployments.remove);
  withTarget(group.command("collect"))
    .description("drop the old deployments and bundles that nothing needs")
    .action(deployments.collect);
}

function addAppCommands(group: Command): void {
  printing(group.command("list")).description("list the applications").action(applications.list);
  printing(group.command("show <name>"))
    .description("show an application's releases, ports, orchestrations and artifacts")
    .action(applications.show);
  withTarget(group.command("start <name>"))
    .description("start its ports and orchestrations, but for those that waybill.yaml turns off")
    .option("--no-locations", "leave its receive locations as they are")
    .option("--no-send-ports", "leave its send ports and groups as they are")
    .option("--no-orchestrations", "leave its orchestrations as they are")
    .option("--references", "start the applications that it refers to as well")
    .option("--resume", "resume its suspended instances")
    .action(applications.start);
  withTarget(group.command("stop <name>"))
    .description("disable its locations, and stop its send ports and orchestrations; nothing is lost")
    .addOption(
      new Option("--locations", "only disable its locations, so that the work in hand finishes").conflicts("full"),
    )
    .option("--full", "also unenlist everything, and terminate its instances")
    .option("--yes", "confirm --full")
    .action(applications.stop);
  withTarget(group.command("default <name>"))
    .description("make it the one that is meant when none is named")
    .action(applications.makeDefault);
  withTarget(group.command("remove <name>"))
    .description("remove an application that is fully stopped")
    .action(applications.remove);
}

const verbs = {
  start: "start send ports, groups or orchestrations, or enable locations",
  stop: "stop send ports, groups or orchestrations, whose messages then wait, or disable locations",
  enlist: "have send ports, groups or orchestrations subscribe, with their messages waiting",
  unenlist: "end the subscriptions of send ports, groups or orchestrations",
  enable: "enable receive locations",
  disable: "disable receive locations",
} as const satisfies Record<Applications.Verb, string>;

function addPortCommands(group: Command): void {
  printing(group.command("list [application]"))
    .description("list ports, locations, groups and orchestrations, with their states")
    .action(applications.listPorts);
  printing(group.command("subscriptions")).description("list what is subscribed to").action(applications.subscriptions);
  for (const [verb, description] of Object.entries(verbs)) {
    withTarget(group.command(verb))
      .argument("<name...>")
      .description(description)
      .action((names: string[], options: TargetOptions) =>
        applications.switchParts(verb as Applications.Verb, names, options),
      );
  }
}

function addBindingCommands(group: Command): void {
  const scoped = (command: Command): Command =>
    command
      .option("--application <name>", "for this application (default: the default one)")
      .addOption(new Option("--all", "for every application").conflicts("application"))
      .addOption(
        new Option("--parties <which>", "with the parties, without them, or only them").choices([
          "with",
          "without",
          "only",
        ]),
      );
  scoped(previewing(group.command("import <file>")))
    .description("make or overwrite the ports that a binding file names")
    .action(deployments.importFile);
  scoped(withTarget(group.command("export [file]")))
    .description("write a binding file, with no password in it (default: to stdout)")
    .action(deployments.exportFile);
}
