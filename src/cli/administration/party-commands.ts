import { InvalidArgumentError, type Command } from "commander";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const actions = lazily(() => import("./party-actions.ts"));

export function addPartyCommands(program: Command): void {
  const parties = program.command("parties").description("manage trading partners");
  withTarget(parties.command("list").description("list the parties"))
    .option("--json", "print JSON")
    .action(actions.list);
  withTarget(parties.command("set <name>").description("add a party, or replace what is stored of one"))
    .option("--description <text>", "a note for people")
    .option("--alias <qualifier=value>", "what it is known by, such as WindowsUser=acme", pairs)
    .option("--certificate <file or thumbprint...>", "what it signs with")
    .option("--send-port <name...>", "the send ports that reach it")
    .option("--role <role=send port>", "enlist it in a role of a role link", pairs)
    .action(actions.set);
  withTarget(parties.command("remove <name>").description("remove what is stored of a party")).action(actions.remove);

  const seed = program.command("seed").description("exchange profiles, addresses and schemas with a partner");
  const inFolder = (usage: string, description: string): Command =>
    seed
      .command(usage)
      .description(description)
      .argument("[dir]", "the application's folder", ".")
      .option("--bindings <file>", "use this binding file in place of any in the folder")
      .option("--env <name>", "lay waybill.<name>.yaml over the settings");
  inFolder("export <file>", "write the application's profile as a seed package")
    .option("--reply", "it answers a hub's package")
    .action(actions.exportSeed);
  inFolder("import <file>", "write a partner into the application's files")
    .requiredOption(
      "--fingerprint <text>",
      "what the partner's export printed, told to you by another way than the file",
    )
    .option("--replace", "replace a partner of the same name")
    .action(actions.importSeed);
}

function pairs(text: string, earlier: readonly [string, string][] = []): [string, string][] {
  const [, key, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Write two names with = between them.");
  return [...earlier, [key, value!]];
}
