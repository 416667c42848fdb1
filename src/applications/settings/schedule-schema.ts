import { z } from "zod";
import { field } from "../../adapters/index.ts";
import { dayMs } from "../../base/index.ts";

/** In the order of `Date.getUTCDay` and `Date.getUTCMonth`. */
export const weekdays = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"] as const;
export const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"] as const;

/** Text that `read` turns into milliseconds, or into NaN. */
function time(description: string, error: string, read: (text: string) => number): z.ZodType<number, string> {
  return z.string({ error }).transform(read).pipe(z.number({ error })).describe(description);
}

function timeOfDay(description: string): z.ZodType<number, string> {
  return time(description, 'Write a time of day such as "08:30".', (text) =>
    /^\d\d?:\d\d(:\d\d)?$/.test(text) ? Date.parse(`1970-01-01T${text.replace(/^\d:/, "0$&")}Z`) : NaN,
  );
}

/** A date with no time means its first moment, plus `dateOnlyMs`. */
function moment(description: string, dateOnlyMs: number): z.ZodType<number, string> {
  return time(description, "Write a date such as 2030-01-31, or 2030-01-31T08:30.", (text) => {
    const [, date, clock] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/.exec(text) ?? [];
    // Date reads 30 February as a day in March.
    if (date === undefined || !new Date(date).toJSON()?.startsWith(date)) return NaN;
    return clock === undefined ? Date.parse(date) + dateOnlyMs : Date.parse(`${date}T${clock}Z`);
  });
}

export const scheduleSchema = z
  .strictObject({
    timeZone: field.text("The zone of every time here: `Europe/Stockholm`, `UTC`, or a Windows name."),
    from: timeOfDay("When the window opens.").optional(),
    to: timeOfDay("When it closes. A time before `from` is on the next day.").optional(),
    days: z.array(z.enum(weekdays)).min(1).optional().describe("The days of the week on which it opens."),
    daysOfMonth: z
      .array(z.union([z.int().min(1).max(31), z.literal("last")], { error: "Write 1 to 31, or last." }))
      .min(1)
      .optional()
      .describe("The days of the month on which it opens: 1 to 31, or `last`."),
    months: z.array(z.enum(months)).min(1).optional().describe("The months in which it opens."),
    start: moment("Nothing happens before this date, or date and time.", 0).optional(),
    stop: moment("Nothing happens after this date, or date and time.", dayMs).optional(),
  })
  .refine(({ from, to }) => (from === undefined) === (to === undefined), "needs both `from` and `to`, or neither")
  .refine(({ start = -Infinity, stop = Infinity }) => start < stop, { path: ["stop"], error: "must be after `start`" });

export type ScheduleSettings = z.output<typeof scheduleSchema>;
