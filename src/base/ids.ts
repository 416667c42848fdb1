import { randomBytes } from "node:crypto";
import type { Clock } from "./clock.ts";

/** Gives a new lower-case GUID on each call. */
export type NewId = () => string;

const idsPerStamp = 0x1000;
const counters = Array.from({ length: idsPerStamp }, (_, count) => count.toString(16).padStart(3, "0"));

/** Version 7 GUIDs. Each sorts after the one before, so indexes grow at one end and files list in order. */
export function createIds(clock: Clock, random: (size: number) => Buffer = randomBytes): NewId {
  let stamp = 0;
  let count = 0;
  let head = "";
  const bytes = random(8);
  bytes[0] = 0x80 | (bytes[0]! & 0x3f);
  const tail = `-${bytes.toString("hex", 0, 2)}-${bytes.toString("hex", 2)}`;
  return () => {
    const now = Math.floor(clock.now());
    if (now > stamp || count === idsPerStamp) {
      stamp = Math.max(now, stamp + 1);
      count = 0;
      head = `${idFloor(stamp)}-7`;
    }
    return head + counters[count++] + tail;
  };
}

/** Sorts before every id made at `time` or later, and after every earlier one. */
export function idFloor(time: number): string {
  const stamp = Math.max(0, Math.floor(time)).toString(16).padStart(12, "0");
  return `${stamp.slice(0, 8)}-${stamp.slice(8)}`;
}

export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}
