import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import { WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { systemProperties } from "../../messages/index.ts";
import { Directory, Tenures } from "../../parties/index.ts";
import * as tracking from "../../tracking/index.ts";
import { businessKey, businessKeysOf, withoutSensitive } from "./business-keys.ts";
import { idWithin, laterStoppages } from "./instances.ts";
import { deployedApplications } from "../manifest.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { allParties } from "../access/party-operations.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

/** A page ends after this long, and its `next` says where to go on. */
const patienceMs = 350;

const time = z.iso.datetime({ offset: true });

const criteria = z.object({
  key: label.optional().describe("The value of a promoted or tracked property, a file name, or an id, whole or short."),
  type: label.optional().describe("A message type, with or without its namespace."),
  from: time.optional().describe("Made at or after this time."),
  to: time.optional().describe("Made before this time."),
  ...paging,
  limit: paging.limit.unwrap().default(50),
});

const found = z.object({
  id: z.string(),
  at: instant,
  type: z.string().nullable(),
  keys: z
    .array(businessKey.extend({ isMatch: z.boolean() }))
    .describe("Its properties and its file. Operators and readers get only those that hold the key that they gave."),
});

const holder = z.object({ service: z.string(), status: z.enum(["suspended", "waiting", "active"]) });

export const searchMessages = defineOperation({
  name: "messages.search",
  summary: "Find tracked messages, newest first. A page may be short though more follow.",
  route: "GET /messages",
  roles: audiences.staff,
  input: criteria.extend({
    property: label.optional().describe("The property that holds the key or, without one, that the message has."),
    port: label.optional().describe("A port, location or orchestration that has had it, or that it waits for."),
    status: z.enum(tracking.messageStatuses).optional(),
  }),
  output: pageOf(
    found.extend({
      status: z.enum(tracking.messageStatuses),
      origin: z.string().describe("The location, port or orchestration that it came from."),
      destinations: z.array(z.string()),
      heldBy: z
        .array(holder)
        .describe("Its unfinished work or, if it is `processing`, the orchestrations that read it."),
      ...laterStoppages,
    }),
  ),
  audit: false,
  async run({ port, cursor, limit, ...given }, { store, clock, caller }) {
    const search = {
      ...(await searchOf(store, given)),
      ports: port === undefined ? undefined : await servicesOf(store, port),
    };
    const sight = { see: await withoutSensitive(store) };
    const { items, next } = await tracking.searchTracking({ database: store.database, clock }, search, sight, {
      cursor,
      limit,
      patienceMs,
    });
    const stopped = await tracking.stoppedDescendants(
      store.database,
      items.map(({ id }) => id),
    );
    return {
      next,
      items: items.map((message, place) => {
        const { status, origin, deliveries, readers } = message;
        const shown = foundOf(message, search);
        const guessed = shown.keys.filter(({ isMatch }) => isMatch && search.key !== undefined);
        return {
          ...shown,
          keys: seesContent(caller) ? shown.keys : guessed.map((key) => ({ ...key, value: search.key! })),
          status,
          origin: origin.service,
          destinations: tracking.portsOf(message).filter((service) => service !== origin.service),
          heldBy: deliveries.length > 0 ? deliveries : readers,
          ...stopped[place]!,
        };
      }),
    };
  },
});

const searchPortal = defineOperation({
  name: "portal.messages",
  summary: "Find the messages from and to one party, newest first. A partner gets only those of its own.",
  route: "GET /portal/messages",
  roles: [...audiences.administrators, "partner"],
  input: criteria.extend({
    party: label.optional().describe("For an administrator: the party whose view to take."),
    direction: z.enum(tracking.directions).optional().describe("`sent` is from the party, and `received` to it."),
  }),
  output: pageOf(
    found.extend({
      direction: z.enum(tracking.directions),
      status: z.enum(tracking.exchangeStatuses),
      deliveredAt: instant.nullable(),
    }),
  ),
  audit: false,
  async run({ party, direction, cursor, limit, ...given }, context) {
    const { store, clock } = context;
    const portal = await portalOf(context, party);
    const internal = new Set(systemProperties.map(({ key }) => key));
    const { see, terms } = portal.sight(direction, (key) => internal.has(key));
    const discreet = await withoutSensitive(store);
    const search = await searchOf(store, given);
    const sight = { terms, see: (message: tracking.TrackedMessage) => see(discreet(message)) };
    const { items, next } = await tracking.searchTracking({ database: store.database, clock }, search, sight, {
      cursor,
      limit,
      patienceMs,
    });
    return { next, items: items.map((message) => ({ ...foundOf(message, search), ...portal.exchangeOf(message)! })) };
  },
});

export const searchOperations = [searchMessages, searchPortal];

async function portalOf({ store, caller }: OperationContext, asked: string | undefined): Promise<tracking.Portal> {
  const name = caller.role === "partner" ? caller.party! : asked;
  if (name === undefined) throw new WaybillError("operation.bad-input", { message: "party: Name the party." });
  const directory = new Directory(await allParties(store));
  const party = directory.named(name);
  // The same for a party that exists and one that does not, and with no hint at the names of others.
  if (!party || directory.named(asked ?? name) !== party)
    throw new WaybillError("party.unknown", { message: `There is no party "${asked ?? name}" for you to see.` });
  return new tracking.Portal(party.name, await Tenures.of(store.database, party.name));
}

async function searchOf(
  store: Store,
  { from, to, ...rest }: Omit<tracking.Search, "from" | "to"> & { from?: string; to?: string },
): Promise<tracking.Search> {
  const [start, end] = [from, to].map((one) => (one === undefined ? undefined : Date.parse(one)));
  return { ...rest, from: start, to: end, ids: rest.key === undefined ? [] : await messagesNamedBy(store, rest.key) };
}

/** A key may be an id, whole or short. That of an orchestration's instance finds the message that started it. */
async function messagesNamedBy({ database }: Store, key: string): Promise<string[]> {
  const whole = idWithin(key).replace("{", "").slice(0, 36).toLowerCase();
  const ids = /^[\da-f-]{36}$/.test(whole) ? [whole] : await tracking.idsShortenedTo(database, key);
  return [...new Set(await tracking.startersOf(database, ids))];
}

/** Tracking knows a receive port by its locations. */
async function servicesOf(store: Store, name: string): Promise<string[]> {
  const parts = (await deployedApplications(store)).flatMap(({ outline }) => outline.parts);
  return [name, ...parts.filter(({ port }) => port?.toLowerCase() === name.toLowerCase()).map((part) => part.name)];
}

function foundOf(message: tracking.TrackedMessage, search: tracking.Search): z.input<typeof found> {
  const matches = tracking.matchesOf(message, search);
  return {
    id: message.id,
    at: message.origin.at,
    type: message.type ?? null,
    keys: businessKeysOf(message).map((key) => ({ ...key, isMatch: matches.includes(key.name) })),
  };
}
