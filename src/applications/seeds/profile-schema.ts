import { z } from "zod";
import { partySchema } from "../../parties/index.ts";
import { publicUrl, seedName } from "./seed.ts";

export const profileSchema = z.strictObject({
  name: seedName.describe("The party that you are to your partners."),
  description: partySchema.shape.description,
  url: publicUrl.describe("Where partners reach your HTTP receive locations. Their routes are added to it."),
  locations: z
    .record(seedName, z.array(z.string().min(1)).min(1))
    .describe("The locations that partners may send to, each with its message types, or their names under `messages`."),
  aliases: partySchema.shape.aliases.describe("What you are known by, for each qualifier."),
  certificates: z.array(z.string().min(1)).default([]).describe("The files of the certificates that you sign with."),
  files: z.array(z.string().min(1)).default([]).describe("More schemas, and BAM definitions, to hand over."),
});

export type Profile = z.output<typeof profileSchema>;
