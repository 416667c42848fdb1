import { badArgument, badFormat, overflow } from "./exceptions.ts";
import { literalOf } from "./number-picture.ts";

export const ticksPer = { Millisecond: 1e4, Second: 1e7, Minute: 6e8, Hour: 36e9, Day: 864e9 } as const;

const tokenPattern = /'[^']*'|"[^"]*"|\\[^]|([dhmsfF])\1*|[^]/g;

export class TimeSpan {
  static readonly zero = new TimeSpan(0n);
  /** Of 100 ns. */
  readonly ticks: bigint;

  constructor(ticks: bigint) {
    if (BigInt.asIntN(64, ticks) !== ticks) throw tooLong();
    this.ticks = ticks;
  }

  static of(days: number, hours: number, minutes: number, seconds: number, milliseconds = 0): TimeSpan {
    return new TimeSpan(
      BigInt(((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 10_000_000n + BigInt(milliseconds * 1e4),
    );
  }

  /** To the nearest millisecond, as .NET Framework does. */
  static from(count: number, ticksPerUnit: number): TimeSpan {
    if (Number.isNaN(count)) throw badArgument("TimeSpan does not accept floating point Not-a-Number values.");
    if (!Number.isFinite(count * ticksPerUnit)) throw tooLong();
    return new TimeSpan(BigInt(Math.trunc(count * (ticksPerUnit / 1e4) + (count >= 0 ? 0.5 : -0.5))) * 10_000n);
  }

  /** `[-][d.]h:m[:s[.f]]`, or days alone. */
  static tryParse(text: string): TimeSpan | "format" | "overflow" {
    const match = /^(-?)(?:(\d{1,8})|(?:(\d{1,8})[.:])??(\d+):(\d+)(?::(\d+)(?:\.(\d{1,7}))?)?)$/.exec(text.trim());
    if (!match) return "format";
    let parts = [match[2] ?? match[3], match[4], match[5], match[6]].map((part) => Number(part ?? 0));
    // Hours past 23 make the first of three numbers the days.
    if (parts[1]! > 23 && !match[3] && match[6] && !match[7]) parts = [...parts.slice(1), 0];
    const [days, hours, minutes, seconds] = parts as [number, number, number, number];
    if (days > 10_675_198 || hours > 23 || minutes > 59 || seconds > 59) return "overflow";
    const ticks = TimeSpan.of(days, hours, minutes, seconds).ticks + BigInt((match[7] ?? "").padEnd(7, "0"));
    return new TimeSpan(match[1] ? -ticks : ticks);
  }

  /** Reads a custom format, such as `hhmm` or `d\.hh\:mm`. */
  static tryParseExact(text: string, format: string): TimeSpan | "format" | "overflow" {
    if (format.length === 1) return TimeSpan.tryParse(text);
    const parts: Record<string, string> = { d: "0", h: "0", m: "0", s: "0", f: "0" };
    let rest = text;
    for (const [token, letter] of format.replaceAll("%", "").matchAll(tokenPattern)) {
      const most = token.length > 1 || letter === "f" || letter === "F" ? token.length : letter === "d" ? 8 : 2;
      const found = letter ? /^\d*/.exec(rest)![0].slice(0, most) : literalOf(token);
      if (letter ? letter !== "F" && found.length < token.length : token.length === 1 || !rest.startsWith(found))
        return "format";
      if (letter && found) parts[letter.toLowerCase()] = found;
      rest = rest.slice(found.length);
    }
    return rest ? "format" : TimeSpan.tryParse(`${parts["d"]}.${parts["h"]}:${parts["m"]}:${parts["s"]}.${parts["f"]}`);
  }

  /** The whole units, less those that make up the next larger one. */
  part(ticksPerUnit: number, unitsInNext = Infinity): number {
    return (Number(this.ticks / BigInt(ticksPerUnit)) % unitsInNext) + 0;
  }

  abs(): TimeSpan {
    return this.ticks < 0n ? new TimeSpan(-this.ticks) : this;
  }

  compareTo(other: TimeSpan): number {
    return Number(this.ticks > other.ticks) - Number(this.ticks < other.ticks);
  }

  key(): string {
    return `span ${this.ticks}`;
  }

  toString(): string {
    return this.format(null);
  }

  format(format: string | null): string {
    const size = this.ticks < 0n ? -this.ticks : this.ticks;
    const days = size / BigInt(ticksPer.Day);
    const time = Number(size % BigInt(ticksPer.Day));
    const fraction = String(time % 1e7).padStart(7, "0");
    const numbers: Readonly<Record<string, number | bigint>> = {
      d: days,
      h: Math.floor(time / ticksPer.Hour),
      m: Math.floor(time / ticksPer.Minute) % 60,
      s: Math.floor(time / 1e7) % 60,
    };
    const custom = (pattern: string): string =>
      pattern.replace(tokenPattern, (token, letter: string | undefined) => {
        if (letter === "f" || letter === "F")
          return fraction.slice(0, token.length).replace(letter === "F" ? /0+$/ : /$/, "");
        if (letter && (letter === "d" || token.length <= 2)) return String(numbers[letter]).padStart(token.length, "0");
        if (letter || (token.length === 1 && token !== "%")) throw badFormat();
        return token === "%" ? "" : literalOf(token);
      });
    if (format && format.length > 1) return custom(format);
    const hasFraction = time % 1e7 !== 0;
    const constant = `${days ? "d'.'" : ""}hh':'mm':'ss${hasFraction ? "'.'fffffff" : ""}`;
    const patterns: Readonly<Record<string, string>> = {
      c: constant,
      t: constant,
      T: constant,
      g: `${days ? "d':'" : ""}h':'mm':'ss${hasFraction ? "'.'FFFFFFF" : ""}`,
      G: "d':'hh':'mm':'ss'.'fffffff",
    };
    return (this.ticks < 0n ? "-" : "") + custom(patterns[format || "c"] ?? "?");
  }
}

function tooLong(): Error {
  return overflow("TimeSpan overflowed because the duration is too long.");
}
