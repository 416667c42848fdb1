import { z } from "zod";

/** A time that is kept as milliseconds since 1970, and given as ISO 8601 text. */
export const instant = z
  .number()
  .transform((time) => new Date(time).toISOString())
  .pipe(z.iso.datetime());

/** A short line of text, such as a name to look for. */
export const label = z
  .string()
  .min(1)
  .max(512)
  .regex(/^\P{Cc}*$/u, "It may not hold control characters");

/** The input of a list that comes in pages. */
export const paging = {
  cursor: label.optional().describe("The `next` of the page before."),
  limit: z.int().min(1).max(1_000).default(100),
};

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable().describe("Null on the last page.") });
}

const scalar = z.union([z.string(), z.number(), z.boolean()]);

export const propertyValue = z.union([scalar, z.array(scalar).readonly()]);
