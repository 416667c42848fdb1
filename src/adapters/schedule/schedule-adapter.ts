import { z } from "zod";
import { describeError, WaybillError } from "../../base/index.ts";
import { defineAdapter, invalidIf, type SettingProblem } from "../definition.ts";
import { field } from "../fields.ts";
import { cronOf, fire, type Timing } from "./firing.ts";
import { scheduledTaskOptions } from "./scheduled-task.ts";

const settings = z.strictObject({
  cron: field
    .text("When: minute, hour, day, month and weekday, with seconds in front if you need them.")
    .meta({ binding: "Schedule" }),
  timeZone: field.text("The zone of those times: `Europe/Stockholm`, or a Windows name.").default("UTC"),
  startOn: z.iso
    .date("Write a date such as 2024-07-12.")
    .optional()
    .meta({ description: "The first day.", binding: "StartDate" }),
  body: field.text("The message. Unset, it is a `Tick`.").optional().meta({ binding: "XmlString" }),
  catchUpFor: field
    .duration("A time that passed while no node ran still fires, if it is no older than this.")
    .prefault("1h"),
});

function lint(timing: Timing): SettingProblem[] {
  try {
    return invalidIf(
      cronOf(timing).nextRun() === null,
      "cron",
      `No date matches "${timing.cron}". Correct its day or month.`,
    );
  } catch (error) {
    if (error instanceof WaybillError) return invalidIf(true, "timeZone", describeError(error));
    const reason = describeError(error).replace(/^CronPattern: |\.$/g, "");
    return invalidIf(
      true,
      "cron",
      `"${timing.cron}" is no cron pattern: ${reason}. Write one such as "30 6 * * MON-FRI".`,
    );
  }
}

export const scheduleAdapter = defineAdapter({
  name: "schedule",
  summary: "Publishes a message at set times.",
  transportTypes: ["Schedule"],
  receive: {
    settings,
    lint,
    fromBinding: scheduledTaskOptions,
    endpoint: (given) => ({
      transportType: "Schedule",
      address: `schedule://${given.cron} (${given.timeZone})`,
      polls: true,
      hasNoSource: true,
      receive: (services) => fire(given, services),
    }),
  },
});
