import { divideByZero } from "./exceptions.ts";
import { tooLargeFor } from "./integers.ts";

const largestScale = 28;
const limit = 2n ** 96n;
const powers = Array.from({ length: 90 }, (_, exponent) => 10n ** BigInt(exponent));
const power = (exponent: number): bigint => powers[exponent] ?? 10n ** BigInt(exponent);
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export type Rounding = "even" | "away" | "truncate" | "floor" | "ceiling";

/** .NET's decimal: 96 bits of digits and a scale, which it keeps, so that 1.50 prints as 1.50. */
export class Decimal {
  static readonly zero = new Decimal(0n, 0);
  static readonly max = new Decimal(limit - 1n, 0);
  readonly units: bigint;
  readonly scale: number;

  constructor(units: bigint, scale: number) {
    this.units = units;
    this.scale = scale;
  }

  static readonly fromInteger = (value: number | bigint): Decimal => new Decimal(BigInt(value), 0);

  /** Keeps as many digits as the binary type is good for. */
  static readonly fromDouble = (value: number, digits: number): Decimal => {
    const decimal = Number.isFinite(value) ? Decimal.fromText(value.toExponential(digits - 1)) : undefined;
    return required(decimal).trimmed(0);
  };

  /** From digits with an optional sign, point and exponent. Undefined if it is too large. */
  static fromText(text: string): Decimal | undefined {
    const exponentAt = text.search(/e/i);
    const digits = exponentAt < 0 ? text : text.slice(0, exponentAt);
    const point = digits.indexOf(".");
    const units = BigInt(point < 0 ? digits : digits.slice(0, point) + digits.slice(point + 1));
    const scale =
      (point < 0 ? 0 : digits.length - point - 1) - (exponentAt < 0 ? 0 : Number(text.slice(exponentAt + 1)));
    if (scale >= 0)
      return scale > digits.length + largestScale ? new Decimal(0n, largestScale) : fitted(units, 1n, scale);
    return fitted(units * power(Math.min(-scale, 30)), 1n, 0);
  }

  add(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return required(fitted(this.at(scale) + other.at(scale), 1n, scale));
  }

  subtract(other: Decimal): Decimal {
    return this.add(other.negate());
  }

  multiply(other: Decimal): Decimal {
    // .NET keeps the scale of a zero product only on its short path, for factors of 32 bits.
    if ((this.units === 0n || other.units === 0n) && magnitude(this.units + other.units) >> 32n) return Decimal.zero;
    return required(fitted(this.units * other.units, 1n, this.scale + other.scale));
  }

  divide(other: Decimal): Decimal {
    if (other.units === 0n) throw divideByZero();
    const scale = Math.max(0, this.scale - other.scale);
    const dividend = this.units * power(scale - this.scale + other.scale) * (other.units < 0n ? -1n : 1n);
    const divisor = magnitude(other.units);
    if (dividend % divisor === 0n) return required(fitted(dividend, divisor, scale));
    return required(fitted(dividend * power(largestScale - scale), divisor, largestScale)).trimmed(0);
  }

  remainder(other: Decimal): Decimal {
    if (other.units === 0n) throw divideByZero();
    if (this.abs().compareTo(other.abs()) < 0) return this;
    const scale = Math.max(this.scale, other.scale);
    return required(fitted(this.at(scale) % other.at(scale), 1n, scale));
  }

  negate(): Decimal {
    return new Decimal(-this.units, this.scale);
  }

  abs(): Decimal {
    return this.units < 0n ? this.negate() : this;
  }

  round(places: number, rounding: Rounding): Decimal {
    return places >= this.scale
      ? this
      : new Decimal(quotient(this.units, power(this.scale - places), rounding), places);
  }

  compareTo(other: Decimal): number {
    const scale = Math.max(this.scale, other.scale);
    const difference = this.at(scale) - other.at(scale);
    return Number(difference > 0n) - Number(difference < 0n);
  }

  key(): string {
    return `m${this.trimmed(0).toString()}`;
  }

  toInteger(): bigint {
    return this.units / power(this.scale);
  }

  toNumber(): number {
    return Number(this.units) / Number(power(this.scale));
  }

  toString(): string {
    if (this.scale === 0) return String(this.units);
    const digits = String(magnitude(this.units)).padStart(this.scale + 1, "0");
    return `${this.units < 0n ? "-" : ""}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  private at(scale: number): bigint {
    return scale === this.scale ? this.units : this.units * power(scale - this.scale);
  }

  private trimmed(leastScale: number): Decimal {
    let { units, scale } = this;
    for (const step of [16, 8, 4, 2, 1]) {
      if (scale - step < leastScale || units % power(step) !== 0n) continue;
      units /= power(step);
      scale -= step;
    }
    return new Decimal(units, scale);
  }
}

function required(decimal: Decimal | undefined): Decimal {
  if (!decimal) throw tooLargeFor("Decimal");
  return decimal;
}

/** The nearest decimal to `units / divisor` at a scale, giving up places until it fits. */
function fitted(units: bigint, divisor: bigint, scale: number): Decimal | undefined {
  if (divisor === 1n && scale <= largestScale && units < limit && units > -limit) return new Decimal(units, scale);
  const excess = String(magnitude(units / divisor)).length - 29;
  for (let dropped = Math.max(0, scale - largestScale, excess); dropped <= scale; dropped++) {
    const rounded = quotient(units, divisor * power(dropped), "even");
    if (magnitude(rounded) < limit) return new Decimal(rounded, scale - dropped);
  }
  return undefined;
}

function quotient(dividend: bigint, divisor: bigint, rounding: Rounding): bigint {
  const whole = dividend / divisor;
  const twiceRest = 2n * magnitude(dividend % divisor);
  const isNegative = dividend < 0n;
  if (twiceRest === 0n || rounding === "truncate") return whole;
  const isDirected = rounding === "floor" || rounding === "ceiling";
  const isOutward = isDirected
    ? isNegative === (rounding === "floor")
    : twiceRest > divisor || (twiceRest === divisor && (rounding === "away" || whole % 2n !== 0n));
  return isOutward ? whole + (isNegative ? -1n : 1n) : whole;
}
