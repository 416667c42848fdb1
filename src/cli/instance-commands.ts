import { Option, type Command } from "commander";
import type { BulkOptions, ListOptions, ShowOptions } from "./instances.ts";
import { withTarget, type TargetOptions } from "./store-option.ts";

const instances = (): Promise<typeof import("./instances.ts")> => import("./instances.ts");

function withFilter(command: Command): Command {
  return withTarget(command)
    .addOption(
      new Option("--status <status>", "only those with this status").choices(["suspended", "waiting", "active"]),
    )
    .option("--service <name>", "only those of this port or location")
    .option("--code <code>", "only those suspended with this error code");
}

export function addInstanceCommands(program: Command): void {
  const group = program.command("instances").description("see and mend unfinished work, also beside a running node");
  withFilter(group.command("list"))
    .description("list suspended, waiting and active messages, oldest first")
    .option("--json", "print a JSON array")
    .action(async (options: ListOptions) => (await instances()).list(options));
  withTarget(group.command("causes"))
    .description("count the suspended work by service and error code")
    .option("--json", "print a JSON array")
    .action(async (options: ListOptions) => (await instances()).causes(options));
  withTarget(group.command("show <id>"))
    .description("show an instance or a message: its reason, context and history")
    .addOption(new Option("--body", "print only its body").conflicts("json"))
    .option("--json", "print JSON")
    .action(async (id: string, options: ShowOptions) => (await instances()).show(id, options));
  withFilter(group.command("resume [id...]"))
    .description("try suspended messages again; one that is named is sent even while its port is stopped")
    .option("--all", "every suspended message")
    .action(async (ids: string[], options: BulkOptions) => (await instances()).resume(ids, options));
  withFilter(group.command("suspend [id...]"))
    .description("hold waiting work until it is resumed")
    .action(async (ids: string[], options: BulkOptions) => (await instances()).suspend(ids, options));
  withTarget(group.command("repair <id> <file>"))
    .description("end a suspended message, and put a new one with the file as its body in its place")
    .action(async (id: string, file: string, options: TargetOptions) => (await instances()).repair(id, file, options));
  withFilter(group.command("terminate [id...]"))
    .description("drop messages for good")
    .option("--yes", "confirm dropping all that match the filter")
    .action(async (ids: string[], options: BulkOptions) => (await instances()).terminate(ids, options));

  withTarget(program.command("status"))
    .description("show the nodes, the receive locations, the rates and the backlog")
    .option("--json", "print JSON")
    .action(async (options: TargetOptions & { json?: boolean }) => (await import("./status.ts")).status(options));
  withTarget(program.command("verify"))
    .description("check that every accepted message is accounted for")
    .option("--json", "print JSON")
    .action(async (options: TargetOptions & { json?: boolean }) => (await import("./verify.ts")).verify(options));
}
