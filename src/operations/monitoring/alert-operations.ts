import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import { alertStates, findIncidents, openIncidentCounts } from "../../tracking/index.ts";
import { defineOperation } from "../operation.ts";
import { instant, label, pageOf, paging } from "../shapes.ts";

const kind = z.enum(["suspended", "backlog", "silence", "noPolls", "bam"]);

export const listAlerts = defineOperation({
  name: "alerts.list",
  summary: "List the alerts, as a node last checked them.",
  route: "GET /alerts",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({
    items: z.array(
      z.object({
        name: z.string(),
        kind,
        description: z.string().optional(),
        condition: z.string(),
        notify: z.array(z.string()),
        status: z.enum(["quiet", "raised", "failing"]),
        open: z.int().describe("How many of its incidents have not cleared."),
        problem: z.string().optional().describe("Why it is `failing`."),
        checkedAt: instant,
      }),
    ),
  }),
  audit: false,
  async run(_input, { store: { database } }) {
    const counts = await openIncidentCounts(database);
    return {
      items: (await alertStates(database)).map((state) => {
        const open = counts.get(state.name) ?? 0;
        const status = state.problem !== undefined ? "failing" : open > 0 ? "raised" : "quiet";
        return { ...state, open, status } as const;
      }),
    };
  },
});

export const listIncidents = defineOperation({
  name: "alerts.incidents",
  summary: "List the incidents of the last 30 days, and those that are open, newest first.",
  route: "GET /incidents",
  roles: audiences.staff,
  input: z.object({ alert: label.optional(), status: z.enum(["open", "cleared"]).optional(), ...paging }),
  output: pageOf(
    z.object({
      id: z.string().describe("Its notices are found by this key."),
      alert: z.string(),
      kind,
      subject: z.string().describe("The port, location, orchestration or BAM row."),
      summary: z.string().describe("As it was when it was raised."),
      isOnce: z.boolean().describe("A BAM row is told of once. Its `clearedAt` is only when it was last looked at."),
      raisedAt: instant,
      clearedAt: instant.nullable(),
    }),
  ),
  audit: false,
  async run({ alert, status, cursor, limit }, { store, caller }) {
    const found = await findIncidents(store.database, {
      alert,
      isOpen: status && status === "open",
      before: cursor,
      limit,
    });
    // A BAM view may be closed to the caller's role.
    const veiled = { subject: "", summary: "Its BAM condition is met." };
    return {
      items: found.map((one) => ({
        ...one,
        ...(one.kind === "bam" && !seesContent(caller) && veiled),
        isOnce: one.items !== null,
      })),
      next: found.length === limit ? found.at(-1)!.id : null,
    };
  },
});

export const alertOperations = [listAlerts, listIncidents];
