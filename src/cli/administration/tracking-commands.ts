import { Option, type Command } from "commander";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const actions = lazily(() => import("./tracking-actions.ts"));

const limit = (): Option => new Option("--limit <count>", "list at most this many").default("50");

export function addTrackingCommands(program: Command): void {
  withTarget(program.command("search [key]"))
    .description("find tracked messages by a property's value, a file name or an id, newest first")
    .option("--property <name>", "the property that holds the key, or that the message has")
    .option("--port <name>", "a port, location or orchestration that has had it")
    .option("--type <type>", "its message type")
    .option("--status <status>", "suspended, active, waiting, processing, terminated, failed or completed")
    .option("--from <time>", "made since this time, such as 2027-01-31T08:00, or for this long, such as 2h")
    .option("--to <time>", "made before this time")
    .addOption(limit())
    .option("--json", "print a JSON array")
    .action(actions.search);

  const alerts = program.command("alerts").description("see the alerts and their incidents");
  withTarget(alerts.command("list", { isDefault: true }))
    .description("list the alerts, as a node last checked them")
    .option("--json", "print a JSON array")
    .action(actions.alerts);
  withTarget(alerts.command("incidents [alert]"))
    .description("list incidents, newest first")
    .addOption(new Option("--status <status>", "only those with this status").choices(["open", "cleared"]))
    .addOption(limit())
    .option("--json", "print a JSON array")
    .action(actions.incidents);
}
