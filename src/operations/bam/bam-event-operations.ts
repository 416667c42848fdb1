import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { changesOf, linkTypes } from "../../bam/index.ts";
import { MiB, WaybillError } from "../../base/index.ts";
import { commitActivities } from "../../messagebox/index.ts";
import { definitionsIn } from "./bam-sights.ts";
import { deployedApplications } from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { instant, label, paging } from "../shapes.ts";

const event = z.strictObject({
  activity: label,
  id: label.describe("Of the instance, or a continuation token."),
  begin: z.boolean().optional(),
  set: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).nullable()).optional(),
  continuation: label.optional().describe("A token under which others report on the same instance."),
  related: z.strictObject({ activity: label, id: label }).optional(),
  reference: z.strictObject({ type: label, name: label, data: z.string(), longData: z.string().optional() }).optional(),
  end: z.boolean().optional(),
});

export const recordBamEvents = defineOperation({
  name: "bam.record",
  summary: "Report on instances of activities. All the events are stored, or none. Sending them again does no harm.",
  route: "POST /bam/events",
  roles: audiences.operators,
  input: z.object({ events: z.array(event).min(1).max(5_000) }),
  output: z.object({ recorded: z.int() }),
  audit: ["recorded"],
  maxRequestBytes: 16 * MiB,
  async run({ events }, context) {
    const changes = changesOf(definitionsIn(await deployedApplications(context.store)), events, []);
    const problems = changes.flatMap(({ activity, id, links }) =>
      links.filter(({ type }) => type === linkTypes.rejected).map(({ data }) => `${activity} ${id}: ${data}`),
    );
    if (problems.length > 0)
      throw new WaybillError("bam.rejected", { message: problems.slice(0, 5).join(" "), hint: "Nothing was stored." });
    await commitActivities(context, changes);
    return { recorded: events.length };
  },
});

export const listBamRejections = defineOperation({
  name: "bam.rejections",
  summary: "List what ports and orchestrations reported that did not fit the definitions, newest first.",
  route: "GET /bam/rejections",
  roles: audiences.administrators,
  input: z.object({ limit: paging.limit }),
  output: z.object({
    items: z.array(
      z.object({ at: instant, activity: z.string(), id: z.string(), reason: z.string(), value: z.string().nullable() }),
    ),
  }),
  audit: false,
  run: async ({ limit }, { store }) => ({
    items: await store.database.query(
      `SELECT at, activity, id, data AS reason, substr(long_data, 1, 2000) AS value FROM bam_links
       WHERE type = '${linkTypes.rejected}' ORDER BY at DESC LIMIT $1`,
      [limit],
    ),
  }),
});

export const bamEventOperations = [recordBamEvents, listBamRejections];
