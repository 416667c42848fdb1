import { InvalidArgumentError, Option, type Command } from "commander";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const actions = lazily(() => import("./sso-actions.ts"));

export function addSsoCommands(program: Command): void {
  const secrets = program
    .command("secrets")
    .description("supply the passwords that settings name, and rotate their key");
  const secret = (usage: string, description: string): Command =>
    withTarget(secrets.command(usage).description(description));
  secret("list", "list the secrets' names").option("--json", "print JSON").action(actions.listSecrets);
  secret("set <name>", "supply or change one, from a prompt or standard input").action(actions.setSecret);
  secret("remove <name>", "remove one").action(actions.removeSecret);
  secret("rotate", "encrypt everything under a new master key").action(actions.rotate);
  secrets.command("new-key").description("print a new master key, to put on each machine").action(actions.newKey);

  const group = program.command("sso").description("manage affiliate applications and the configuration store");
  const sso = (usage: string, description: string): Command =>
    withTarget(group.command(usage).description(description));
  sso("list [application]", "list the applications, or the settings and mappings of one")
    .option("--json", "print JSON")
    .action(actions.listApplications);
  sso("import <file>", "import an SSO export, a file of ssomanage, or Deployment Framework settings")
    .option("--application <name>", "the application, for a file that names none (default: the file's name)")
    .option("--password", "ask for the key of an encrypted .sso export")
    .action(actions.importFile);
  sso("set <application> <key> [value]", "set a value; without one it is asked for").action(actions.setSetting);
  sso("get <application> <key>", "print a value, with any password in it hidden").action(actions.getSetting);
  sso("unset <application> <key>", "remove a value").action(actions.unsetSetting);
  withProperties(sso("add <application>", "add an affiliate application"))
    .addOption(
      new Option("--type <type>", "what it maps to accounts")
        .choices(["individual", "group", "configuration"])
        .default("individual"),
    )
    .option("--fields <names...>", "what an account has (default: user password)")
    .action(actions.addApplication);
  withProperties(sso("change <application>", "change an application")).action(actions.changeApplication);
  sso("remove <application>", "remove an application, with all that it holds").action(actions.removeApplication);
  sso("map <application> <account> <user>", "give a user or group its login; the password is asked for").action(
    actions.map,
  );
  sso("unmap <application> <account>", "remove a mapping").action(actions.unmap);
  sso("group <name> [members...]", "set the members of a group; without any it is removed").action(actions.setGroup);
  sso("groups", "list the groups").option("--json", "print JSON").action(actions.listGroups);
}

function withProperties(command: Command): Command {
  return command
    .option("--description <text>", "a note for people")
    .option("--enabled <true|false>", "whether it gives out logins and settings", yesOrNo)
    .option("--administrators <names...>", "the users and groups that manage it")
    .option("--users <names...>", "the users and groups that may have a login in it")
    .option("--allow-tickets <true|false>", "whether tickets can be redeemed (default: false)", yesOrNo)
    .option("--ticket-life <duration>", "for how long (default: 2m)");
}

function yesOrNo(text: string): boolean {
  if (/^(true|false)$/i.test(text)) return /^t/i.test(text);
  throw new InvalidArgumentError("Write true or false.");
}
