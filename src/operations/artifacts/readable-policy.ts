import { z } from "zod";
import { audiences } from "../../access/index.ts";
import type { PolicyDefinition } from "../../rules/index.ts";
import { deployedApplications } from "../manifest.ts";
import { withExhibits } from "./map-operations.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { definitionOf } from "./policies.ts";
import { showPolicy } from "./policy-operations.ts";

const texts = z.array(z.string());

export const showRules = defineOperation({
  name: "policies.rules",
  summary: "Give a published policy rule by rule, with samples of the documents that it reads.",
  route: "GET /policies/:name/:version/rules",
  roles: audiences.staff,
  input: showPolicy.input.pick({ name: true, version: true }),
  output: z.object({
    description: z.string(),
    rules: z.array(
      z.object({
        name: z.string(),
        priority: z.number(),
        group: z.string().optional(),
        isActive: z.boolean(),
        needs: z.enum(["all", "any"]),
        tests: texts,
        actions: texts,
      }),
    ),
    samples: z.array(
      z.object({ type: z.string().optional(), content: z.string().describe("Empty without a schema.") }),
    ),
  }),
  audit: false,
  async run(input, context) {
    const { readablePolicy } = await import("../../rules/index.ts");
    const definition = await definitionOf<PolicyDefinition>(context.store.database, { ...input, kind: "policy" });
    const { documentTypes, ...policy } = readablePolicy(definition);
    const samples = documentTypes.map(async (type) => ({ type, content: type ? await sampleOf(type, context) : "" }));
    return { ...policy, samples: await Promise.all(samples) };
  },
});

async function sampleOf(type: string, context: OperationContext): Promise<string> {
  for (const { name } of context.node ? await deployedApplications(context.store) : []) {
    const sample = await withExhibits(name, context, (exhibits) => exhibits.sampleOf(type));
    if (sample) return sample;
  }
  return "";
}
