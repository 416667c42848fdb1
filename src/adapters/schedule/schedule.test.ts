import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "../../base/index.ts";
import { translateBinding } from "../binding-options.ts";
import { endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { scheduleAdapter } from "./schedule-adapter.ts";

const receive = scheduleAdapter.receive!;
const hour = 3_600_000;

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
afterEach(() => void vi.useRealTimers());

async function rig(now: string, settings: object) {
  vi.setSystemTime(now);
  const node = await testNode();
  const clock = { ...systemClock, now: () => Date.now() };
  return {
    node,
    start: (changes = {}) => node.receive(endpointOf(receive, settings), { clock, ...changes }),
    fired: () => node.stored.map(({ message }) => message.context.text("Schedule.DueAt").slice(5, 16)),
  };
}

test.each([
  ["skipped", "2024-03-29T12:00Z", ["03-30T01:30", "03-31T01:", "04-01T00:30"]],
  ["repeated", "2024-10-25T12:00Z", ["10-26T00:30", "10-27T00:30", "10-28T01:30"]],
])("a time that daylight saving has %s fires once that day", async (_, now, times) => {
  const { start, fired } = await rig(now, { cron: "30 2 * * *", timeZone: "W. Europe Standard Time" });
  await start();
  await vi.advanceTimersByTimeAsync(72 * hour);
  expect(fired()).toEqual(times.map((time) => expect.stringContaining(time)));
});

test("two nodes fire a time once, and a time from before the first start never fires", async () => {
  const { node, start, fired } = await rig("2024-07-12T06:10Z", { cron: "0 * * * *" });
  await start();
  await start();
  await vi.advanceTimersByTimeAsync(2 * hour);
  expect(fired()).toEqual(["07-12T07:00", "07-12T08:00"]);
  expect(textsOf(node)[0]).toBe('<Tick xmlns="urn:waybill:schedule"><DueAt>2024-07-12T07:00:00.000Z</DueAt></Tick>');
});

test("after an outage the last missed time fires, unless it is too old", async () => {
  const { start, fired } = await rig("2024-07-12T00:10Z", { cron: "0 */3 * * *" });
  for (const now of ["00:10", "06:30", "06:40", "10:30"]) {
    vi.setSystemTime(`2024-07-12T${now}Z`);
    const stop = await start();
    await vi.advanceTimersByTimeAsync(1);
    await stop();
  }
  expect(fired()).toEqual(["07-12T06:00"]);
});

test("it waits out pressure and a commit of unknown outcome, and keeps to its first day", async () => {
  const { node, start, fired } = await rig("2024-07-12T05:59Z", {
    cron: "0 6 * * *",
    startOn: "2024-07-13",
    body: "go",
  });
  const usual = node.aroundCommit;
  node.aroundCommit = (commit) => {
    node.aroundCommit = usual;
    commit();
    throw new Error("The store is away.");
  };
  node.pressure = "The node is full.";
  await start();
  await vi.advanceTimersByTimeAsync(24 * hour + 61_000);
  expect(fired()).toEqual([]);
  node.pressure = undefined;
  await vi.advanceTimersByTimeAsync(hour);
  expect([fired(), textsOf(node)]).toEqual([["07-13T06:00"], ["go"]]);
});

test.each([
  [{ cron: "61 * * * *" }, "cron", /is no cron pattern/],
  [{ cron: "06:30" }, "cron", /is no cron pattern/],
  [{ cron: "0 0 31 2 *" }, "cron", /No date matches/],
  [{ cron: "@daily", timeZone: "Mars" }, "timeZone", /no time zone "Mars"/],
])("%j is refused", (settings, key, message) => {
  expect(receive.lint!(receive.settings.parse(settings), { twoWay: false })).toMatchObject([
    { key, message: expect.stringMatching(message) },
  ]);
});

function bound(
  type: string,
  fields: string,
  task = "<XmlStringArguments><XmlString>&lt;Go/></XmlString></XmlStringArguments>",
) {
  const schedule = `<Schedule xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="${type}">
    <StartTime>1900-01-01T03:05:00</StartTime><StartDate>2020-01-09T00:00:00</StartDate>${fields}</Schedule>`;
  return translateBinding(
    receive,
    "schedule://Daily/Go",
    Object.entries({ Schedule: schedule, task: `<task>${task}</task>` }),
  );
}

test.each([
  ["DaySchedule", "<Interval>1</Interval><ScheduledDays>None</ScheduledDays>", "5 3 * * *"],
  ["DaySchedule", "<Interval>0</Interval><ScheduledDays>Monday Friday</ScheduledDays>", "5 3 * * MON,FRI"],
  ["WeekSchedule", "<Interval>1</Interval><ScheduledDays>Sunday</ScheduledDays>", "5 3 * * SUN"],
  ["MonthSchedule", "<Day>2</Day><ScheduledMonths>January July</ScheduledMonths>", "5 3 2 JAN,JUL *"],
  [
    "MonthSchedule",
    "<Ordinal>Last</Ordinal><WeekDay>Friday</WeekDay><ScheduledMonths>All</ScheduledMonths>",
    "5 3 * * FRI#L",
  ],
])("a Scheduled Task's %s %s", (type, fields, cron) => {
  const { settings, problems } = bound(type, fields);
  expect(settings).toMatchObject({ cron, startOn: "2020-01-09", body: "<Go/>" });
  expect([...problems, ...receive.lint!(receive.settings.parse(settings), { twoWay: false })]).toEqual([]);
});

test("a Scheduled Task that cron cannot say, or with code of its own, is refused by name", () => {
  const { problems } = bound(
    "DaySchedule",
    "<Interval>3</Interval>",
    "<qualifiedname>Acme.Fetch, Acme</qualifiedname>",
  );
  expect(problems.map(({ symbol }) => symbol)).toEqual(["Schedule", "Acme.Fetch"]);
});
