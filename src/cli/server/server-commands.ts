import { isIP } from "node:net";
import { InvalidArgumentError, Option, type Command } from "commander";
import { lazily } from "../lazily.ts";
import { nodeAddress, storeOption } from "../store-option.ts";

const actions = lazily(() => import("./run.ts"));

const defaultPort = 7440;

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a whole number from 0 to 65535.");
}

function addressRanges(text: string): string {
  const isRange = (range: string): boolean => {
    const [, address = "", bits = "1"] = /^([^/]*)(?:\/(\d+))?$/.exec(range.trim()) ?? [];
    return isIP(address) !== 0 && Number(bits) > 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  };
  if (text.split(",").every(isRange)) return text;
  throw new InvalidArgumentError("Give addresses or ranges, such as 10.0.0.5,10.1.0.0/16.");
}

function withFolderOptions(command: Command): Command {
  return command
    .argument("[dir]", "the application's folder", ".")
    .option("--bindings <file>", "use this binding file, and none that is found in the folder")
    .option("--env <name>", "lay waybill.<name>.yaml over the configuration");
}

function withServeOptions(command: Command): Command {
  return command
    .addOption(storeOption())
    .addOption(
      new Option("--port <number>", "for HTTP receive locations; 0 picks one")
        .argParser(portNumber)
        .default(defaultPort),
    )
    .option("--listen <address>", "the address that --port listens on", "127.0.0.1")
    .option(
      "--admin-port <number>",
      "for the console, the API, health and metrics (default: 7441, or a free one if that is taken)",
      portNumber,
    )
    .option("--admin-listen <address>", "the address that --admin-port listens on", "127.0.0.1")
    .option("--admin-cert <file>", "serve --admin-port over HTTPS, with this PEM certificate chain")
    .option("--admin-key <file>", "the PEM key of --admin-cert")
    .addOption(
      new Option("--console-url <url>", "the address at which browsers reach --admin-port, if it is another")
        .argParser(nodeAddress)
        .env("WAYBILL_CONSOLE_URL"),
    )
    .option(
      "--trust-proxy <addresses>",
      "believe X-Forwarded-For from these addresses or ranges, with commas between",
      addressRanges,
    );
}

export function addServerCommands(program: Command): void {
  withServeOptions(withFolderOptions(program.command("run")))
    .description("deploy a folder and run every host")
    .action(actions.run);
  withServeOptions(withFolderOptions(program.command("dev")))
    .description("the same as run, reloading on save and logging every message")
    .option("--sandbox <dir>", "contact no configured address: receive from <dir>/in and send to <dir>/out")
    .action(lazily(() => import("./dev.ts")).dev);
  withServeOptions(program.command("host [name...]"))
    .description("run these hosts, or all, of the store's deployment")
    .action(actions.host);
}
