import { findingOf, WaybillError } from "../../base/index.ts";
import {
  Database,
  Databases,
  parametersIn,
  parseAddress,
  showAddress,
  type DatabaseOptions,
} from "../../databases/index.ts";
import { defineAdapter, type SettingProblem } from "../definition.ts";
import { settingsFromContext } from "../dynamic.ts";
import { receiveOptions, sendOptions } from "./bindings.ts";
import { actionForms, operationOf } from "./operations.ts";
import { Poller } from "./poller.ts";
import { receiveSettings, sendSettings, type SqlReceiveSettings, type SqlSendSettings } from "./settings.ts";
import { ownParameters, SqlSender } from "./sql-sender.ts";

type Settings = SqlReceiveSettings | SqlSendSettings;

const transportType = "WCF-SQL";
const dynamicProperties = "BindingConfiguration UserName Password EnableTransaction IsolationLevel".split(" ");

function optionsOf({ databases = new Databases(), database, user, password, timeout }: Settings): DatabaseOptions {
  return databases.resolve(database, { user, password, timeoutMs: timeout });
}

function addressOf({ database }: Settings): string {
  const address = parseAddress(database);
  return address ? showAddress(address) : database;
}

function lintDatabase(settings: Settings): SettingProblem[] {
  const needed = { kind: "warning", key: "database", needsOverlay: true } as const;
  try {
    const { name, address } = optionsOf(settings);
    if (address.kind === "postgres" || address.password !== undefined) return [];
    const message = `The password for ${name} is missing. Set password in an overlay, or give the database under \`databases\`.`;
    return [{ ...needed, code: "sql.no-password", message }];
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return [{ ...needed, code: error.code, message: findingOf(error).message }];
  }
}

function lintSend(settings: SqlSendSettings): SettingProblem[] {
  const { action, actions = {}, statement = "", parameters = {}, sqlXml } = settings;
  const all = [...(action === undefined ? [] : [action]), ...Object.values(actions)];
  const problems = all
    .filter((each) => !operationOf(each))
    .map((symbol): SettingProblem => ({
      code: "sql.unsupported-action",
      kind: "unsupported",
      key: action === undefined ? "actions" : "action",
      symbol,
      message: `The action ${symbol} is not supported${symbol.startsWith("GenericOp") ? ", as a message is never run as SQL" : ""}. Write ${actionForms}.`,
    }));
  const invalid = (message: string): number =>
    problems.push({ code: "sql.bad-statement", kind: "invalid", key: "statement", message });
  if (statement && (all.length > 0 || sqlXml)) invalid("A port has a statement or actions, not both. Remove one.");
  const known = [...ownParameters, ...Object.keys(parameters)];
  const unknown = parametersIn(statement).find((name) => !known.includes(name));
  if (unknown && !/\bdeclare\b|\bexec/i.test(statement))
    invalid(`The parameter @${unknown} has no value. Use one of ${known.join(", ")}, or add it to parameters.`);
  return problems;
}

export const sqlAdapter = defineAdapter({
  name: "sql",
  summary: "Polls PostgreSQL or SQL Server, and works on its tables and procedures.",
  transportTypes: [transportType, "SQL"],
  wcfBindings: ["sqlBinding"],
  receive: {
    settings: receiveSettings,
    fromBinding: receiveOptions,
    complete: (settings, { databases }): SqlReceiveSettings => ({ ...settings, databases }),
    lint: lintDatabase,
    endpoint: (settings) => ({
      transportType,
      address: addressOf(settings),
      polls: true,
      async receive(services) {
        const database = new Database(optionsOf(settings));
        await new Poller(database, settings, services).run().finally(() => database.close());
      },
    }),
  },
  send: {
    settings: sendSettings,
    twoWay: true,
    fromBinding: sendOptions,
    complete(settings, surroundings): SqlSendSettings {
      const keys = Object.entries(settings.parameters ?? {}).map(([name, key]) => [
        name,
        surroundings.propertyKey(key),
      ]);
      return { ...settings, parameters: Object.fromEntries(keys), databases: surroundings.databases };
    },
    lint: (settings) => [...lintDatabase(settings), ...lintSend(settings)],
    dynamic: {
      prefixes: ["mssql://"],
      settings: (address, context) =>
        settingsFromContext(
          context,
          dynamicProperties.map((name) => `WCF.${name}`),
          (options) => sendOptions(address, options),
        ),
    },
    endpoint: (settings) => ({
      transportType,
      address: addressOf(settings),
      open: async (services) => new SqlSender(new Database(optionsOf(settings)), settings, services),
    }),
  },
});
