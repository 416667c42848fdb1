import { dayMs, ianaZoneOf } from "../../base/index.ts";

/** A "wall" time is what a clock in the zone shows, counted in milliseconds as if it were UTC. */
export class TimeZone {
  readonly #format: Intl.DateTimeFormat;

  /** Takes an IANA name or a Windows one. */
  constructor(name: string) {
    this.#format = new Intl.DateTimeFormat("en-US", { timeZone: ianaZoneOf(name), timeZoneName: "longOffset" });
  }

  wallOf(instant: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(this.#format.format(instant)) ?? [];
    return instant + (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }

  /** The first moment at which the clock shows `wall` or later: daylight saving skips some times and repeats others. */
  instantOf(wall: number): number {
    const guesses = [wall - dayMs, wall + dayMs].map((near) => wall - (this.wallOf(near) - near));
    let early = Math.min(...guesses);
    let late = Math.max(...guesses);
    if (this.wallOf(early) >= wall) return early;
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.wallOf(middle) >= wall) late = middle;
      else early = middle;
    }
    return late;
  }
}
