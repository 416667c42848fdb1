import { Option, type Command } from "commander";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const instances = lazily(() => import("./instances.ts"));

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
    .action(instances.list);
  withTarget(group.command("causes"))
    .description("count the suspended work by service and error code")
    .option("--json", "print a JSON array")
    .action(instances.causes);
  withTarget(group.command("show <id>"))
    .description("show an instance or a message: its reason, context and history")
    .addOption(new Option("--body", "print only its body").conflicts("json"))
    .option("--held <number>", "one of the messages that an orchestration holds, in place of the oldest")
    .option("--part <number>", "with --body: one of its parts, in place of the body part")
    .option("--json", "print JSON")
    .action(instances.show);
  withFilter(group.command("resume [id...]"))
    .description("try suspended messages again; one that is named is sent even while its port is stopped")
    .option("--all", "every suspended message")
    .action(instances.resume);
  withFilter(group.command("suspend [id...]"))
    .description("hold waiting work until it is resumed")
    .action(instances.suspend);
  withTarget(group.command("repair <id> <file>"))
    .description("end a suspended message, and put a new one with the file as its body in its place")
    .action(instances.repair);
  withFilter(group.command("terminate [id...]"))
    .description("drop messages for good")
    .option("--yes", "confirm dropping all that match the filter")
    .action(instances.terminate);

  withTarget(program.command("status"))
    .description("show the nodes, the receive locations, the rates and the backlog")
    .option("--json", "print JSON")
    .action(lazily(() => import("./status.ts")).status);
  withTarget(program.command("verify"))
    .description("check that every accepted message is accounted for")
    .option("--json", "print JSON")
    .action(lazily(() => import("./verify.ts")).verify);
}
