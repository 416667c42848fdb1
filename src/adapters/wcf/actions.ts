import { z } from "zod";
import type { Context } from "../../messages/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import { SendFailure } from "../send-failure.ts";
import { xmlOption } from "./configuration.ts";

/** The keys of a send adapter that has actions. */
export const actionSettings = {
  action: z
    .string()
    .optional()
    .meta({ description: "The action of every request. Unset, it is `WCF.Action`.", binding: "StaticAction" }),
  actions: z
    .record(z.string(), z.string())
    .optional()
    .meta({ description: "An action for each value of `BTS.Operation`.", binding: "StaticAction" }),
};

export interface Actions {
  readonly action?: string | undefined;
  readonly actions?: Readonly<Record<string, string>> | undefined;
}

const isMapping = (text: string | undefined): text is string => text?.startsWith("<") === true;

function actionsIn(mapping: XmlElement | undefined): Record<string, string> | undefined {
  const operations = mapping?.childrenNamed("Operation") ?? [];
  const pairs = operations.map((each) => [each.attribute("Name") ?? "", each.attribute("Action") ?? ""] as const);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** A binding's `StaticAction`: one action, or a `BtsActionMapping`. */
export function actionOptions(options: BindingOptions): Actions {
  const text = options.text("StaticAction")?.trim();
  return isMapping(text) ? { actions: actionsIn(xmlOption(options, "StaticAction")) } : { action: text || undefined };
}

/** The port's own action beats `WCF.Action`, which may hold a mapping too. Undefined if neither gives one. */
export function actionFor({ action, actions }: Actions, context: Context): string | undefined {
  if (action !== undefined) return action;
  if (actions === undefined) {
    const written = context.text("WCF.Action")?.trim();
    return isMapping(written) ? actionFor({ actions: actionsIn(parseElement(written)) ?? {} }, context) : written;
  }
  return forOperation(new Map(Object.entries(actions)), context, "action");
}

/** What a port has for the message's operation. Where it has just one, a message need not name it. */
export function forOperation<T>(choices: ReadonlyMap<string, T>, context: Context, what: string): T {
  const operation = context.text("BTS.Operation");
  const only = choices.size === 1 && operation === undefined ? [...choices.values()][0] : undefined;
  const found = choices.get(operation ?? "") ?? only ?? choices.get("");
  if (found !== undefined) return found;
  throw new SendFailure("wcf.unknown-operation", {
    message:
      operation === undefined
        ? `The message has no BTS.Operation to choose its ${what} by.`
        : `The port has no ${what} for the operation ${operation}.`,
    hint: `Set BTS.Operation to one of ${[...choices.keys()].join(", ")}, or add the operation to the port.`,
    blame: "input",
    permanent: true,
  });
}
