import { InvalidArgumentError, Option, type Command } from "commander";
import type * as Applications from "./application-actions.ts";
import type * as Deployments from "./deployment-actions.ts";
import { withTarget, type TargetOptions } from "./store-option.ts";

type Listing = TargetOptions & { readonly json?: boolean };

const applications = (): Promise<typeof Applications> => import("./application-actions.ts");
const deployments = (): Promise<typeof Deployments> => import("./deployment-actions.ts");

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
    .action(async (words: string[], options: TargetOptions) =>
      (await import("./btstask/run.ts")).btstask(words, options),
    );
}

function addDeploymentCommands(program: Command): void {
  program
    .command("export [dir]")
    .description("write an application, with all its environments and no password, to one bundle")
    .option("-o, --output <file>", "the file to write (default: <name>.waybill)")
    .option("--bindings <file>", "take this binding file, and none that is found in the folder")
    .action(async (dir = ".", options: Deployments.ExportOptions) =>
      (await deployments()).exportBundle(dir as string, options),
    );
  previewing(program.command("deploy [dir|bundle]"))
    .description("deploy an application, at once on every running node")
    .option("--env <name>", "lay waybill.<name>.yaml over the configuration")
    .option("--bindings <file>", "use this binding file, and no other that the application has")
    .option("--name <name>", "deploy it under this name")
    .option("--replace <name>", "take the place of this application, which has another name")
    .option("--base-folder <dir>", "where relative paths start on the nodes")
    .option("--digest <digest>", "refuse the bundle unless it has this digest, as `export` printed it")
    .action(async (source = ".", options: Deployments.DeployOptions) =>
      (await deployments()).deploy(source as string, options),
    );
  previewing(program.command("rollback [application]"))
    .description("go back to an application's release before the current one (default: the one deployed last)")
    .option("--to <deployment>", "go back to the release that this deployment brought", versionNumber)
    .action(async (name: string | undefined, options: Deployments.RollbackOptions) =>
      (await deployments()).rollback(name, options),
    );

  const group = program.command("deployments").description("see the history of deployments, and drop old ones");
  printing(group.command("list [application]"))
    .description("list every change to the applications, newest first")
    .action(async (name: string | undefined, options: Listing) => (await deployments()).list(name, options));
  withTarget(group.command("remove"))
    .argument("<deployment>", "the deployment that brought it", versionNumber)
    .description("give up an earlier release that has no instances")
    .action(async (version: number, options: TargetOptions) => (await deployments()).remove(version, options));
  withTarget(group.command("collect"))
    .description("drop the old deployments and bundles that nothing needs")
    .action(async (options: TargetOptions) => (await deployments()).collect(options));
}

function addAppCommands(group: Command): void {
  printing(group.command("list"))
    .description("list the applications")
    .action(async (options: Listing) => (await applications()).list(options));
  printing(group.command("show <name>"))
    .description("show an application's releases, ports, orchestrations and artifacts")
    .action(async (name: string, options: Listing) => (await applications()).show(name, options));
  withTarget(group.command("start <name>"))
    .description("start its ports and orchestrations, but for those that waybill.yaml turns off")
    .option("--no-locations", "leave its receive locations as they are")
    .option("--no-send-ports", "leave its send ports and groups as they are")
    .option("--no-orchestrations", "leave its orchestrations as they are")
    .option("--references", "start the applications that it refers to as well")
    .option("--resume", "resume its suspended instances")
    .action(async (name: string, options: Applications.StartOptions) => (await applications()).start(name, options));
  withTarget(group.command("stop <name>"))
    .description("disable its locations, and stop its send ports and orchestrations; nothing is lost")
    .addOption(
      new Option("--locations", "only disable its locations, so that the work in hand finishes").conflicts("full"),
    )
    .option("--full", "also unenlist everything, and terminate its instances")
    .option("--yes", "confirm --full")
    .action(async (name: string, options: Applications.StopOptions) => (await applications()).stop(name, options));
  withTarget(group.command("default <name>"))
    .description("make it the one that is meant when none is named")
    .action(async (name: string, options: TargetOptions) => (await applications()).makeDefault(name, options));
  withTarget(group.command("remove <name>"))
    .description("remove an application that is fully stopped")
    .action(async (name: string, options: TargetOptions) => (await applications()).remove(name, options));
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
    .action(async (name: string | undefined, options: Listing) => (await applications()).listPorts(name, options));
  printing(group.command("subscriptions"))
    .description("list what is subscribed to")
    .action(async (options: Listing) => (await applications()).subscriptions(options));
  for (const [verb, description] of Object.entries(verbs)) {
    withTarget(group.command(verb))
      .argument("<name...>")
      .description(description)
      .action(async (names: string[], options: TargetOptions) =>
        (await applications()).switchParts(verb as Applications.Verb, names, options),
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
    .action(async (file: string, options: Deployments.BindingOptions) =>
      (await deployments()).importFile(file, options),
    );
  scoped(withTarget(group.command("export [file]")))
    .description("write a binding file, with no password in it (default: to stdout)")
    .action(async (file: string | undefined, options: Deployments.BindingOptions) =>
      (await deployments()).exportFile(file, options),
    );
}
