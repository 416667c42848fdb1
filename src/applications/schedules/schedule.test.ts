import fc from "fast-check";
import { expect, test } from "vitest";
import { applicationOf, load } from "../test-support/loading.ts";

const settings = (schedule) => `sendPorts:\n  P: { adapter: file, folder: out, schedule: { ${schedule} } }`;

async function scheduleOf(text) {
  const { schedule } = (await applicationOf(settings(text))).sendPorts[0].primary;
  const iso = (time) => (Number.isFinite(time) ? new Date(time).toISOString().slice(0, 16) : "never");
  /** The next open span, in UTC. */
  const next = (now) => {
    const opens = schedule.opensAt(Date.parse(`${now}Z`));
    return opens === Infinity ? "never" : `${iso(opens)} to ${iso(schedule.closesAt(opens))}`;
  };
  return { schedule, next };
}

test("PORT-14 a window is read in its zone, and may span midnight", async () => {
  const { next } = await scheduleOf("from: 22:00, to: 6:00, timeZone: America/New_York");
  expect(next("2030-01-10T12:00")).toBe("2030-01-11T03:00 to 2030-01-11T11:00");
  expect(next("2030-01-11T07:00")).toBe("2030-01-11T07:00 to 2030-01-11T11:00");
  expect(next("2030-07-10T12:00")).toBe("2030-07-11T02:00 to 2030-07-11T10:00");
});

test("PORT-14 a time that daylight saving skips opens at the jump, and one that it repeats opens once", async () => {
  const { next } = await scheduleOf("from: 02:30, to: 03:15, timeZone: W. Europe Standard Time");
  expect(next("2030-03-31T00:00")).toBe("2030-03-31T01:00 to 2030-03-31T01:15");
  expect(next("2030-10-27T00:00")).toBe("2030-10-27T00:30 to 2030-10-27T02:15");
});

test("PORT-14 nothing happens before the start date or after the whole of the stop date", async () => {
  const { next } = await scheduleOf("start: 2030-01-01, stop: 2030-01-31, timeZone: Asia/Kolkata");
  expect(next("2029-01-01T00:00")).toBe("2029-12-31T18:30 to 2030-01-31T18:30");
  expect(next("2030-01-31T18:30")).toBe("never");
});

test("days in a row are one span, and days of the month may be the last", async () => {
  expect((await scheduleOf("days: [Sat, Sun], timeZone: UTC")).next("2030-01-02T00:00")).toBe(
    "2030-01-05T00:00 to 2030-01-07T00:00",
  );
  const { next } = await scheduleOf("daysOfMonth: [last], months: [Feb], from: 08:00, to: 09:00, timeZone: UTC");
  expect(next("2031-03-01T00:00")).toBe("2032-02-29T08:00 to 2032-02-29T09:00");
});

test("it is open exactly when the zone's clock is inside the window, in whatever order it is asked", async () => {
  const { schedule } = await scheduleOf("from: 23:15, to: 04:00, timeZone: Australia/Lord_Howe");
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone: "Australia/Lord_Howe", timeStyle: "short" });
  fc.assert(
    fc.property(fc.integer({ min: Date.UTC(2030, 0), max: Date.UTC(2031, 0) }), (now) => {
      expect(schedule.opensAt(now) === now).toBe(clock.format(now) >= "23:15" || clock.format(now) < "04:00");
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["from: 08:00, to: 09:00", "needs `schedule.timeZone`"],
  ["from: 08:00, timeZone: UTC", "needs both `from` and `to`"],
  ["from: 25:00, to: 09:00, timeZone: UTC", "Write a time of day"],
  ["start: 2030-02-30, timeZone: UTC", "Write a date"],
  ["start: 2030-02-02, stop: 2030-01-01, timeZone: UTC", "must be after `start`"],
  ["timeZone: Mars/Olympus", 'no time zone "Mars/Olympus"'],
])("refuses %s", async (schedule, words) => {
  expect((await load(settings(schedule))).problems).toEqual([expect.stringContaining(words)]);
});
