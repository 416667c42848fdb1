import { InvalidArgumentError, Option, type Command } from "commander";
import { roleNames } from "../../access/index.ts";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const actions = lazily(() => import("./access-actions.ts"));

function wholeNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

function withRole(command: Command): Command {
  return command
    .addOption(new Option("--role <role>", "what it may do").choices(roleNames).makeOptionMandatory())
    .option("--party <name>", "the party that a partner belongs to");
}

export function addAccessCommands(program: Command): void {
  const add = (group: Command, usage: string, description: string): Command =>
    withTarget(group.command(usage).description(description));
  const list = (group: Command, usage: string, description: string): Command =>
    add(group, usage, description).option("--json", "print a JSON array");

  add(program, "console", "print a link that logs in to the console once").action(actions.printLoginLink);

  const users = program.command("users").description("manage who logs in with a password");
  list(users, "list", "list the users").action(actions.printUsers);
  withRole(add(users, "add <name>", "add a user; the password is asked for, or read from stdin")).action(actions.add);
  withRole(add(users, "role <name>", "give a user another role")).action(actions.setRole);
  add(users, "password <name>", "give a user a new password, asked for or read from stdin").action(actions.setPassword);
  add(users, "logout <name>", "end the sessions of anyone, however they logged in").action(actions.logOut);
  add(users, "remove <name>", "remove a user").action(actions.remove);

  const tokens = program.command("tokens").description("manage API tokens");
  list(tokens, "list", "list the tokens, without their secrets").action(actions.printTokens);
  withRole(add(tokens, "create <name>", "print a new token, which is never shown again"))
    .option("--days <number>", "how long it lasts (default: 90)", wholeNumber)
    .action(actions.create);
  add(tokens, "revoke <name>", "end a token").action(actions.revoke);

  list(program, "audit", "list who did what, newest first")
    .option("--user <name>", "only the acts of this user or token")
    .option("--operation <name>", "only this operation, such as users.add, or this area, such as users")
    .option("--since <time>", "only from this date or time on, in ISO 8601")
    .option("--limit <number>", "at most this many (default: all)", wholeNumber)
    .action(actions.printAudit);

  program
    .command("openapi")
    .description("print the OpenAPI document of the REST API")
    .action(lazily(() => import("./openapi.ts")).printOpenApi);
}
