import { InvalidArgumentError, Option, type Command } from "commander";
import { roleNames } from "../access/index.ts";
import { withTarget } from "./store-option.ts";

type Actions = typeof import("./access-actions.ts");

/** The action of this name, which is loaded when it is called. */
function action<Name extends keyof Actions>(name: Name): (...given: Parameters<Actions[Name]>) => Promise<void> {
  return async (...given) =>
    Reflect.apply((await import("./access-actions.ts"))[name], undefined, given) as Promise<void>;
}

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

  add(program, "console", "print a link that logs in to the console once").action(action("printLoginLink"));

  const users = program.command("users").description("manage who logs in with a password");
  list(users, "list", "list the users").action(action("printUsers"));
  withRole(add(users, "add <name>", "add a user; the password is asked for, or read from stdin")).action(action("add"));
  withRole(add(users, "role <name>", "give a user another role")).action(action("setRole"));
  add(users, "password <name>", "give a user a new password, asked for or read from stdin").action(
    action("setPassword"),
  );
  add(users, "logout <name>", "end the sessions of anyone, however they logged in").action(action("logOut"));
  add(users, "remove <name>", "remove a user").action(action("remove"));

  const tokens = program.command("tokens").description("manage API tokens");
  list(tokens, "list", "list the tokens, without their secrets").action(action("printTokens"));
  withRole(add(tokens, "create <name>", "print a new token, which is never shown again"))
    .option("--days <number>", "how long it lasts (default: 90)", wholeNumber)
    .action(action("create"));
  add(tokens, "revoke <name>", "end a token").action(action("revoke"));

  list(program, "audit", "list who did what, newest first")
    .option("--user <name>", "only the acts of this user or token")
    .option("--operation <name>", "only this operation, such as users.add, or this area, such as users")
    .option("--since <time>", "only from this date or time on, in ISO 8601")
    .option("--limit <number>", "at most this many (default: all)", wholeNumber)
    .action(action("printAudit"));

  program
    .command("openapi")
    .description("print the OpenAPI document of the REST API")
    .action(async () => (await import("./openapi.ts")).printOpenApi());
}
