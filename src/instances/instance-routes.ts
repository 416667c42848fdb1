import type { Application, PortBinding } from "../applications/index.ts";
import {
  SubscriptionIndex,
  type Deployment,
  type InstanceTarget,
  type Routes,
  type Subscription,
} from "../messagebox/index.ts";
import type { Context, Filter } from "../messages/index.ts";
import {
  keyOfMessage,
  tokenKey,
  tokenProperty,
  type Activation,
  type Contract,
  type PortName,
  type Slot,
} from "../orchestrations/index.ts";

/** What routing needs of a deployment's orchestrations. It is stored in the manifest, as their instances may outlive it. */
export interface Interfaces {
  readonly contracts: readonly Contract[];
  readonly portBindings: readonly PortBinding[];
}

export function interfacesOf({ orchestrations, portBindings }: Application): Interfaces {
  const contracts = orchestrations.map(({ orchestration: { name, ports, activations, slots, variables } }) => ({
    name,
    ports,
    activations,
    slots,
    variables,
  }));
  return { contracts, portBindings };
}

export function bindingOf(bindings: readonly PortBinding[], port: PortName): PortBinding | undefined {
  return bindings.find(({ owner, name }) => owner === port.owner && name === port.name);
}

type Taker = { readonly orchestration: string } & (
  | { readonly slot: Slot; readonly isConvoy: boolean }
  | { readonly activation: Activation; readonly convoy: readonly Slot[] }
);

/** Only the current version activates, but the instances of every version get what they subscribe to. */
export function compileInstanceRoutes(application: Application, history: readonly Deployment[]): Routes["match"] {
  if (application.orchestrations.length === 0) return () => [];
  const versions = history.map(({ manifest }) => JSON.parse(manifest) as Interfaces).reverse();
  // Bindings are always current. A port that is gone keeps the last that it had.
  const bindings = versions.flatMap(({ portBindings }) => portBindings);
  const subscriptions = new Map<string, Subscription<Taker>>();

  for (const { name: orchestration, slots, activations } of versions.flatMap(({ contracts }) => contracts)) {
    for (const slot of slots) {
      const id = `${orchestration} ${slot.id}`;
      const isConvoy = activations.some(({ convoy }) => convoy.includes(slot.id));
      if (isConvoy || !subscriptions.has(id))
        subscriptions.set(id, {
          filter: filterOfIntake(slot, bindings),
          subscriber: { orchestration, slot, isConvoy },
        });
    }
  }
  for (const {
    orchestration: { name, slots, activations },
    state,
  } of application.orchestrations) {
    for (const activation of state === "unenlisted" ? [] : activations) {
      const subscriber = {
        orchestration: name,
        activation,
        convoy: slots.filter(({ id }) => activation.convoy.includes(id)),
      };
      subscriptions.set(`${name} activation ${activation.id}`, {
        filter: filterOfIntake(activation, bindings),
        subscriber,
      });
    }
  }
  const index = new SubscriptionIndex([...subscriptions.values()]);
  return (context) => targetsOf(index.match(context), context);
}

export function filterOfIntake(intake: Slot | Activation, bindings: readonly PortBinding[]): Filter {
  const binding = intake.port && bindingOf(bindings, intake.port);
  const correlates = "correlates" in intake ? intake.correlates : [];
  return intake.filter.map((tests) => [
    ...tests,
    ...correlates.map((property) => ({ property, operator: "exists", type: "text", value: "" }) as const),
    ...(binding
      ? [{ property: "BTS.ReceivePortName", operator: "==", type: "text", value: binding.boundTo } as const]
      : []),
  ]);
}

function targetsOf(takers: readonly Taker[], context: Context): InstanceTarget[] {
  const token = context.promoted.get(tokenProperty);
  const targets: InstanceTarget[] = token === undefined ? [] : [{ keys: [tokenKey(String(token))] }];
  for (const orchestration of new Set(takers.map((taker) => taker.orchestration))) {
    const keyOf = (slot: Slot): string | never[] => keyOfMessage(orchestration, slot, context) ?? [];
    const own = takers.filter((taker) => taker.orchestration === orchestration);
    const slots = own.filter((taker) => "slot" in taker);
    const starter = own.find((taker) => "activation" in taker);
    targets.push({
      orchestration,
      keys: slots.flatMap(({ slot }) => keyOf(slot)),
      activation: starter && {
        id: starter.activation.id,
        convoy: starter.convoy.flatMap(keyOf),
        joins: slots.flatMap(({ slot, isConvoy }) => (isConvoy ? keyOf(slot) : [])),
      },
    });
  }
  return targets;
}
