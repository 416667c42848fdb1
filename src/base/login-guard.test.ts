import { expect, test } from "vitest";
import { WaybillError } from "./errors.ts";
import { LoginGuard } from "./login-guard.ts";
import { ManualClock } from "./manual-clock.ts";

const minute = 60_000;

function rig(code: string) {
  const clock = new ManualClock(0);
  const guard = new LoginGuard(clock);
  const tries: number[] = [];
  const signIn = async () => {
    tries.push(clock.now() / minute);
    throw new WaybillError(code, { message: "No." });
  };
  return { clock, guard, tries, fail: () => guard.attempt(signIn).catch((error) => error) };
}

test("a refused login is tried four times in its first hour, and then once an hour", async () => {
  const { clock, tries, fail } = rig("ftp.login-refused");
  for (let at = 0; at < 180 * minute; at += minute / 2) {
    clock.moveTo(at);
    await Promise.all([fail(), fail()]);
  }
  expect(tries).toEqual([0, 0.5, 3, 15.5, 75.5, 135.5]);
  expect(await fail()).toMatchObject({ code: "ftp.login-refused", hint: expect.stringContaining("03:15:30 UTC") });
});

test("an accepted login starts the pauses afresh", async () => {
  const { clock, guard, fail } = rig("ftp.login-refused");
  await fail();
  clock.moveTo(minute);
  expect(await guard.attempt(async () => "in")).toBe("in");
  expect((await fail()).hint).toContain("00:01:30 UTC");
});

test("any other fault makes no pause", async () => {
  const { tries, fail } = rig("ftp.connection");
  await fail();
  await fail();
  expect(tries).toHaveLength(2);
});
