import type { Application, PortBinding, PortState } from "../applications/index.ts";
import { SubscriptionIndex, type InstanceTarget, type Routes, type Subscription } from "../messagebox/index.ts";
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

/** What routing needs of an application's orchestrations. */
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

/** The receives at which an instance of any version may wait. Each deployment hands them on to the next. */
export interface Followers {
  readonly slots: readonly { readonly orchestration: string; readonly slot: Slot; readonly isConvoy: boolean }[];
  readonly portBindings: readonly PortBinding[];
}

export function followersOf(current: readonly Interfaces[], earlier: Followers | undefined): Followers {
  const contracts = current.flatMap((one) => one.contracts);
  const names = new Set(contracts.map(({ name }) => name));
  const all = [
    ...contracts.flatMap(({ name: orchestration, slots, activations }) =>
      slots.map((slot) => ({
        orchestration,
        slot,
        isConvoy: activations.some(({ convoy }) => convoy.includes(slot.id)),
      })),
    ),
    ...(earlier?.slots.filter(({ orchestration }) => names.has(orchestration)) ?? []),
  ];
  const slots = new Map<string, Followers["slots"][number]>();
  for (const follower of all) {
    const { id } = follower.slot;
    if (follower.isConvoy || !slots.has(id)) slots.set(id, follower);
  }
  // Bindings are always current. A port that is gone keeps the last that it had.
  const bindings = [earlier, ...current].flatMap((one) => one?.portBindings ?? []);
  const byPort = new Map(bindings.map((binding) => [`${binding.owner} ${binding.name}`, binding]));
  return { slots: [...slots.values()], portBindings: [...byPort.values()] };
}

export interface Subscribers {
  readonly orchestrations: readonly {
    readonly orchestration: Pick<Contract, "name" | "slots" | "activations">;
    readonly state: PortState;
  }[];
}

/** Only the current version activates, but the instances of every version get what they subscribe to. */
export function compileInstanceRoutes({ orchestrations }: Subscribers, followers: Followers): Routes["match"] {
  if (orchestrations.length === 0) return () => [];
  const bindings = followers.portBindings;
  const subscriptions: Subscription<Taker>[] = followers.slots.map((subscriber) => ({
    filter: filterOfIntake(subscriber.slot, bindings),
    subscriber,
  }));
  for (const {
    orchestration: { name, slots, activations },
    state,
  } of orchestrations) {
    for (const activation of state === "unenlisted" ? [] : activations) {
      const subscriber = {
        orchestration: name,
        activation,
        convoy: slots.filter(({ id }) => activation.convoy.includes(id)),
      };
      subscriptions.push({ filter: filterOfIntake(activation, bindings), subscriber });
    }
  }
  const index = new SubscriptionIndex(subscriptions);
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
  for (const { orchestration } of takers)
    if (!targets.some((target) => target.orchestration === orchestration))
      targets.push(targetIn(orchestration, takers, context));
  return targets;
}

function targetIn(orchestration: string, takers: readonly Taker[], context: Context): InstanceTarget {
  const keys: string[] = [];
  const joins: string[] = [];
  let activation: InstanceTarget["activation"];
  for (const taker of takers) {
    if (taker.orchestration !== orchestration) continue;
    if ("activation" in taker) {
      const convoy = taker.convoy.map((slot) => keyOfMessage(slot, context)).filter((key) => key !== undefined);
      activation ??= { id: taker.activation.id, convoy, joins };
      continue;
    }
    const key = keyOfMessage(taker.slot, context);
    if (key !== undefined) keys.push(key);
    if (key !== undefined && taker.isConvoy) joins.push(key);
  }
  return { orchestration, keys, activation };
}
