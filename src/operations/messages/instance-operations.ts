import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import { groupBy, timeOfId, WaybillError } from "../../base/index.ts";
import { deliveryId, parseQueue, type Intervention } from "../../messagebox/index.ts";
import { businessKey, keysOfEach } from "./business-keys.ts";
import { shownInstance, shownReason } from "./discretion.ts";
import { instance, instanceFilter, instancesAmong, parseId } from "./instances.ts";
import { interveneByFilter, interveneById } from "./interventions.ts";
import { currentManifest } from "../manifest.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

const refusalsShown = 1_000;

export const findInstances = defineOperation({
  name: "instances.list",
  summary: "List suspended, waiting and active work, oldest first.",
  route: "GET /instances",
  roles: audiences.staff,
  input: instanceFilter.extend({
    ...paging,
    withKeys: z.boolean().default(false).describe("Look up the `keys` of each."),
  }),
  output: pageOf(
    instance.extend({
      keys: z
        .array(businessKey)
        .optional()
        .describe("Only for an administrator: those of its message, or of the one that started the orchestration."),
    }),
  ),
  audit: false,
  async run({ cursor, limit, status, service, code, withKeys }, { store, clock, caller }) {
    const last = cursor === undefined ? undefined : parseId(cursor);
    const after = last && { messageId: last.messageId, ordinal: last.ordinal ?? 0 };
    const page = await store.reports.deliveries({ status, service, cause: code, after, limit });
    const items = instancesAmong(page, await currentManifest(store), clock.now());
    const ids = items.map(({ messageId }) => messageId);
    const keys = withKeys && seesContent(caller) ? await keysOfEach(store, ids) : [];
    return {
      items: items.map((one, place) => ({ ...shownInstance(one, caller), keys: keys[place] })),
      next: page.length === limit ? deliveryId(page.at(-1)!) : null,
    };
  },
});

export const listCauses = defineOperation({
  name: "instances.causes",
  summary: "Group the suspended work by service and error code, the largest group first.",
  route: "GET /instances/causes",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({
    items: z.array(
      z.object({
        service: z.string(),
        code: z.string().describe("That of an orchestration's exception also names its type and its shape."),
        isOrchestration: z.boolean(),
        count: z.int(),
        reason: z.string().describe("That of one of them."),
        oldestAt: instant.describe("When the oldest of the messages came."),
        newestAt: instant,
      }),
    ),
  }),
  audit: false,
  async run(_input, { store, caller }) {
    const tallies = (await store.reports.backlog("suspended")).map((one) => ({ ...one, ...parseQueue(one.queue) }));
    const items = [...groupBy(tallies, ({ service, cause }) => `${cause} ${service}`).values()].map((group) => ({
      service: group[0]!.service,
      code: group[0]!.cause!,
      isOrchestration: group.some(({ kind }) => kind === "instance" || kind === "start"),
      count: group.reduce((sum, { count }) => sum + count, 0),
      reason: shownReason(group[0]!.reason!, caller),
      oldestAt: Math.min(...group.map(({ first }) => timeOfId(first))),
      newestAt: Math.max(...group.map(({ last }) => timeOfId(last!))),
    }));
    return { items: items.sort((a, b) => b.count - a.count) };
  },
});

const selection = z.object({
  ids: z
    .array(label)
    .min(1)
    .max(20_000)
    .optional()
    .describe("Of instances, or of messages for all of their instances."),
  filter: instanceFilter.optional().describe("In place of `ids`. It must hold at least one test."),
});

const outcome = z.object({
  done: z.int(),
  notDone: z.int(),
  refused: z.array(z.object({ id: z.string(), reason: z.string() })).describe("The first thousand that were not done."),
});

type Action = Intervention["action"];

/** What a filter with no status means. */
const usualStatus = { resume: "suspended", suspend: "waiting", terminate: undefined } as const;

function intervention<A extends Action>(
  action: A,
  summary: string,
): Operation<`POST /instances/${A}`, typeof selection, typeof outcome> {
  return defineOperation({
    name: `instances.${action}`,
    summary,
    route: `POST /instances/${action}`,
    roles: audiences.operators,
    input: selection,
    output: outcome,
    audit: ["ids", "filter", "done", "notDone"],
    async run({ ids, filter = {} }, context) {
      if ((ids !== undefined) === Object.values(filter).some((test) => test !== undefined))
        throw new WaybillError("operation.bad-input", {
          message: "Give either ids, or a filter with at least one test.",
        });
      const operator = { ...context, name: context.caller.name };
      const { done, refused } = await (ids
        ? interveneById(operator, action, ids)
        : interveneByFilter(operator, action, { ...filter, status: filter.status ?? usualStatus[action] }));
      return { done, notDone: refused.length, refused: refused.slice(0, refusalsShown) };
    },
  });
}

export const interventions = {
  resume: intervention("resume", "Try work again. What is named by its id is sent even while its port is stopped."),
  suspend: intervention("suspend", "Hold waiting work until it is resumed."),
  terminate: intervention("terminate", "Drop work for good."),
};

export const instanceOperations = [findInstances, listCauses, ...Object.values(interventions)];
