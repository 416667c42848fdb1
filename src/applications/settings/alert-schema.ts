import { z } from "zod";
import { field } from "../../adapters/index.ts";
import { scheduleSchema } from "./schedule-schema.ts";

const most = 1_000_000_000;
const anywhere = field.text("A port, location or orchestration. Without one, each is watched by itself.").optional();
const lasting = (description: string): ReturnType<typeof field.duration> =>
  field
    .duration(description)
    .refine((ms) => ms > 0, "must be more than 0")
    .describe(description);
const limit = (description: string): z.ZodOptional<z.ZodType<number>> =>
  z
    .union([z.number(), z.string().regex(z.regexes.number).transform(Number)], { error: "Write a number." })
    .optional()
    .describe(description);

export const conditionSchemas = {
  suspended: z.strictObject({
    at: anywhere,
    code: field.text("Only what was suspended with this error code.").optional(),
    atLeast: field.integer("How many.", 1, most).prefault(1),
  }),
  backlog: z.strictObject({
    at: anywhere,
    atLeast: field.integer("How many messages wait.", 1, most).prefault(1),
    olderThan: field.duration("How long the oldest of them has waited.").prefault("1m"),
  }),
  silence: z.strictObject({
    at: field.text("A port, location or orchestration."),
    for: lasting("How long it has had no new message."),
    schedule: scheduleSchema.optional().describe("When traffic is due. All of `for` must lie within it."),
  }),
  noPolls: z.strictObject({
    at: field.text("A receive port or location. Without one, each location that polls.").optional(),
    for: lasting("How long no poll has reached its source. Make it longer than the polling interval."),
  }),
  bam: z.strictObject({
    view: field.text("A BAM view."),
    activity: field.text("Which of its activities, if it has several.").optional(),
    where: field.text("Only the rows that meet this, such as `Total > 100 and Received < now-3d`.").optional(),
    measure: field.text("A measure of the view. Without one, each row is an incident.").optional(),
    window: lasting("The measure is taken over this much time.").optional(),
    above: limit("The measure is more than this."),
    below: limit("The measure is less than this."),
  }),
};

export const alertSchema = z.strictObject({
  description: z.string().optional().describe("What it means, or what to do. It is part of the notice."),
  notify: z
    .union([z.string().transform((one) => [one]), z.array(z.string())], { error: "Write a send port, or a list." })
    .default([])
    .describe("The send ports that get its notices. Without one, it shows only in the console and the log."),
  ...z.object(conditionSchemas).partial().shape,
});

export const subscribersSchema = z.strictObject({
  port: field.text("The dynamic send port that reaches the subscribers of BizTalk's BAM [alerts](alerts.md#bam)."),
  folder: field.text("Where the files of file subscriptions go.").default("alerts"),
});
