import type { ResolveEndpoint, SendEndpoint } from "./adapter.ts";
import type { Adapter, SendDefinition, WrittenSettings } from "./definition.ts";
import { SendFailure } from "./send-failure.ts";

const rememberedEndpoints = 1_000;

/**
 * Resolves the sends of a dynamic port: the address's prefix picks the adapter, and the context gives its settings.
 * Equal settings give the same endpoint object, so a port can keep one open sender for each.
 */
export function dynamicEndpoints(adapters: readonly Adapter[]): ResolveEndpoint {
  const choices = adapters.flatMap(({ send }) => send?.dynamic?.prefixes.map((prefix) => ({ prefix, send })) ?? []);
  const endpoints = new Map<string, SendEndpoint>();
  return (address, context) => {
    const choice = choices.find(({ prefix }) => address.toLowerCase().startsWith(prefix));
    if (!choice) {
      // The rest of an address may hold a password.
      const prefix = /^[a-z][\w+.-]*:(\/\/)?/i.exec(address)?.[0];
      throw badAddress(
        prefix ? `No adapter sends to ${prefix} addresses.` : "The message's address has no prefix.",
        `Start BTS.OutboundTransportLocation with one of ${choices.map((each) => each.prefix).join(", ")}.`,
      );
    }
    const settings = choice.send.dynamic!.settings(address, context);
    const key = choice.prefix + JSON.stringify(settings);
    const endpoint = endpoints.get(key) ?? checkedEndpoint(choice.send, settings);
    endpoints.delete(key);
    endpoints.set(key, endpoint);
    if (endpoints.size > rememberedEndpoints) endpoints.delete(endpoints.keys().next().value!);
    return endpoint;
  };
}

function checkedEndpoint(send: SendDefinition, written: WrittenSettings): SendEndpoint {
  const { data, error } = send.settings.safeParse(written);
  const faults = error
    ? error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`)
    : (send.lint?.(data, { twoWay: false }) ?? [])
        .filter(({ kind, needsOverlay }) => kind !== "warning" || needsOverlay)
        .map(({ message }) => message);
  if (data && faults.length === 0) return send.endpoint(data);
  throw badAddress(`The message's address and context do not describe a destination. ${faults.join(" ")}`);
}

export function badAddress(message: string, hint?: string): SendFailure {
  return new SendFailure("adapter.bad-address", { message, hint, blame: "input", permanent: true });
}
