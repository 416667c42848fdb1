import { z } from "zod";
import { GiB, KiB, MiB, millisecondsPer } from "../base/index.ts";

const bytesPer = { B: 1, KB: KiB, MB: MiB, GB: GiB, KiB, MiB, GiB };

type Quantity = z.ZodType<number, string | number>;

/** A number and its unit. A bare number is read only where `isPlain` finds it unambiguous. */
function quantity(units: Record<string, number>, isPlain: (value: number) => boolean, error: string): Quantity {
  const factors = new Map(Object.entries(units).map(([unit, factor]) => [unit.toLowerCase(), factor]));
  return z.union([z.string(), z.number()], { error }).transform((written, context) => {
    const [, amount, unit = ""] = /^\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*$/i.exec(String(written)) ?? [];
    const factor = unit === "" && isPlain(Number(amount)) ? 1 : factors.get(unit.toLowerCase());
    if (factor !== undefined) return Math.round(Number(amount) * factor);
    context.issues.push({ code: "custom", message: error, input: written });
    return z.NEVER;
  });
}

/** Kinds of setting. Give a duration or a size its default as it is written: `field.duration(…).prefault("5m")`. */
export const field = {
  /** Written as `5m`, and read as milliseconds. */
  duration: (description: string): Quantity =>
    quantity(
      millisecondsPer,
      (value) => value === 0,
      "Write a duration as a number and a unit (ms, s, m, h or d), such as 5m.",
    ).describe(description),

  /** Written as `256MB` or a number of bytes, and read as bytes. A kilobyte is 1,024 bytes. */
  size: (description: string): Quantity =>
    quantity(
      bytesPer,
      Number.isInteger,
      "Write a size as a number and a unit (B, KB, MB or GB), such as 256MB.",
    ).describe(description),

  text: (description: string): z.ZodString => z.string().min(1).describe(description),

  /** Text that is never shown, logged or exported. */
  secret: (description: string): z.ZodString => z.string().min(1).meta({ description, secret: true }),

  /** Also takes the text that `${NAME}` gives. */
  flag: (description: string): z.ZodType<boolean, boolean | string> =>
    z.union([z.boolean(), z.stringbool()], { error: "Write true or false." }).describe(description),

  /** Also takes the text that `${NAME}` gives. */
  integer: (description: string, min: number, max: number): z.ZodType<number, number | string> => {
    const error = `Write a whole number from ${min} to ${max}.`;
    return z
      .union(
        [
          z.number(),
          z
            .string()
            .regex(/^-?\d+$/, error)
            .transform(Number),
        ],
        { error },
      )
      .refine((value) => Number.isInteger(value) && value >= min && value <= max, error)
      .describe(description);
  },
};
