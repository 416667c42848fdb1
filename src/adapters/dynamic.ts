import { splitPropertyKey, type Context } from "../messages/index.ts";
import type { ResolveEndpoint, SendEndpoint } from "./adapter.ts";
import { BindingOptions } from "./binding-options.ts";
import { adapterForTransportType, type Adapter, type SendDefinition, type WrittenSettings } from "./definition.ts";
import { SendFailure } from "./send-failure.ts";
import type { Surroundings } from "./surroundings.ts";

const rememberedEndpoints = 1_000;

/**
 * Resolves the sends of a dynamic port: the message's transport type or else its address's prefix picks the adapter,
 * and the context gives its settings, but for those that the port has `fixed` for that adapter.
 * Equal settings give the same endpoint object, so a port can keep one open sender for each.
 */
export function dynamicEndpoints(
  adapters: readonly Adapter[],
  fixed: Readonly<Record<string, WrittenSettings>> = {},
  surroundings?: Surroundings,
): ResolveEndpoint {
  const choices = adapters.flatMap(
    ({ name, send }) => send?.dynamic?.prefixes.map((prefix) => ({ name, prefix, send })) ?? [],
  );
  const endpoints = new Map<string, SendEndpoint>();
  return (address, context) => {
    const choice =
      namedChoice(adapters, context) ?? choices.find(({ prefix }) => address.toLowerCase().startsWith(prefix));
    if (!choice) {
      // The rest of an address may hold a password.
      const prefix = /^[a-z][\w+.-]*:(\/\/)?/i.exec(address)?.[0];
      throw badAddress(
        prefix ? `No adapter sends to ${prefix} addresses.` : "The message's address has no prefix.",
        `Start BTS.OutboundTransportLocation with one of ${choices.map((each) => each.prefix).join(", ")}.`,
      );
    }
    const settings = { ...choice.send.dynamic!.settings(address, context), ...fixed[choice.name] };
    const key = choice.name + JSON.stringify(settings);
    const endpoint = endpoints.get(key) ?? checkedEndpoint(choice.send, settings, surroundings);
    endpoints.delete(key);
    endpoints.set(key, endpoint);
    if (endpoints.size > rememberedEndpoints) endpoints.delete(endpoints.keys().next().value!);
    return endpoint;
  };
}

/** A WCF transport has no prefix of its own, so only its name tells it from plain HTTP. */
function namedChoice(
  adapters: readonly Adapter[],
  context: Context,
): { name: string; send: SendDefinition } | undefined {
  const type = context.text("BTS.OutboundTransportType") ?? "";
  if (!/^(WCF-|SOAP$)/i.test(type)) return undefined;
  const binding = context.text("WCF.BindingType");
  const { name, send } = adapterForTransportType(adapters, type, binding) ?? {};
  if (name !== undefined && send?.dynamic) return { name, send };
  throw badAddress(
    `No adapter sends dynamically by the transport type ${type}${binding ? ` with ${binding}` : ""}.`,
    "Correct BTS.OutboundTransportType, and for WCF-Custom set WCF.BindingType.",
  );
}

/** Settings from the context properties that have the names of a binding's options, or are given as `key=Option`. */
export function settingsFromContext(
  context: Context,
  keys: readonly string[],
  translate: (options: BindingOptions) => WrittenSettings,
): WrittenSettings {
  const values = keys.map((written) => {
    const [key = "", option = splitPropertyKey(key).name] = written.split("=");
    return [option, context.text(key) ?? null] as const;
  });
  const options = new BindingOptions(values, context.text("BTS.OutboundTransportType"));
  const settings = translate(options);
  const problem = options.finish().find(({ kind, needsOverlay }) => kind !== "warning" || needsOverlay);
  if (problem) throw badAddress(problem.message);
  return settings;
}

/** What is wrong with the settings that a dynamic port has fixed. Any key may be left to the messages. */
export function faultsOfFixed(
  adapters: readonly Adapter[],
  fixed: Readonly<Record<string, WrittenSettings>>,
): string[] {
  return Object.entries(fixed).flatMap(([name, written]) => {
    const send = adapters.find((adapter) => adapter.name === name)?.send;
    if (!send?.dynamic) return [`No adapter named ${name} serves dynamic ports.`];
    const issues = send.settings.safeParse(written).error?.issues ?? [];
    const own = issues.filter(({ path }) => path.length === 0 || path[0]! in written);
    return own.map(({ path, message }) => `${[name, ...path].join(".")}: ${message}`);
  });
}

function checkedEndpoint(send: SendDefinition, written: WrittenSettings, surroundings?: Surroundings): SendEndpoint {
  const { data: read, error } = send.settings.safeParse(written);
  const data = read && surroundings && send.complete ? send.complete(read, surroundings) : read;
  const faults = error
    ? error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`)
    : (send.lint?.(data!, { twoWay: false }) ?? [])
        .filter(({ kind, needsOverlay }) => kind !== "warning" || needsOverlay)
        .map(({ message }) => message);
  if (data && faults.length === 0) return send.endpoint(data);
  throw badAddress(`The message's address and context do not describe a destination. ${faults.join(" ")}`);
}

export function badAddress(message: string, hint?: string): SendFailure {
  return new SendFailure("adapter.bad-address", { message, hint, blame: "input", permanent: true });
}
