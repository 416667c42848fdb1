import { z } from "zod";
import { audiences } from "../../access/index.ts";
import type { Exhibits } from "../../applications/index.ts";
import { MiB } from "../../base/index.ts";
import type { Runnable } from "../../hosts/index.ts";
import { masked } from "../../sso/index.ts";
import { withLoaded } from "./loaded.ts";
import { deployedApplications, findApplication } from "../manifest.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { label } from "../shapes.ts";

const texts = z.array(z.string());
/** Maps that look things up often have a connection string typed into them. */
const authored = z
  .string()
  .transform((text) => masked("", text))
  .pipe(z.string());

const field = z.object({
  id: z.string(),
  name: z.string(),
  depth: z.int(),
  isRecord: z.boolean(),
  repeats: z.boolean(),
  value: authored.optional(),
});

const page = z.object({
  name: z.string(),
  links: z.array(z.object({ from: z.string(), to: z.string() })).describe("Between the ids of fields and functoids."),
  functoids: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      role: z.string(),
      inputs: z.array(z.object({ value: authored.optional(), from: z.string().optional() })),
      code: authored.optional(),
    }),
  ),
});

const ofMap = z.object({ application: label, path: label.describe("Of its file.") });

const listMaps = defineOperation({
  name: "maps.list",
  summary: "List the maps of an application.",
  route: "GET /applications/:application/maps",
  roles: audiences.staff,
  input: ofMap.pick({ application: true }),
  output: z.object({ items: z.array(z.object({ name: z.string(), path: z.string() })) }),
  audit: false,
  run: async ({ application }, context) => ({ items: await withExhibits(application, context, (all) => all.maps()) }),
});

const showMap = defineOperation({
  name: "maps.show",
  summary: "Give a map's fields, links and functoids, its XSLT, and samples of what it takes.",
  route: "GET /applications/:application/maps/:path",
  roles: audiences.staff,
  input: ofMap,
  output: z.object({
    name: z.string(),
    sourceTypes: texts,
    targetTypes: texts,
    problems: z.array(authored).describe("Why it cannot run."),
    drawing: z.object({ source: z.array(field), target: z.array(field), pages: z.array(page) }).optional(),
    samples: texts,
    xslt: authored.optional(),
  }),
  audit: false,
  run: ({ application, path }, context) => withExhibits(application, context, (all) => all.showMap(path)),
});

const testMap = defineOperation({
  name: "maps.test",
  summary: "Run a map on samples, in a worker that is given no database and no SSO store.",
  route: "POST /applications/:application/maps/:path/test",
  // A map can put the application's settings into its result.
  roles: audiences.administrators,
  input: ofMap.extend({ inputs: texts.min(1).max(100).describe("One for each message that it takes.") }),
  output: z.object({ results: texts }),
  audit: ["application", "path"],
  maxRequestBytes: 4 * MiB,
  run: ({ application, path, inputs }, context) =>
    withExhibits(application, context, (_, { tryOut }) => tryOut!({ kind: "map", path, inputs })),
});

export const mapOperations = [listMaps, showMap, testMap];

export async function withExhibits<T>(
  name: string,
  context: OperationContext,
  work: (exhibits: Exhibits, loaded: Runnable) => Promise<T> | T,
): Promise<T> {
  const all = await deployedApplications(context.store);
  return withLoaded(context, findApplication(all, name), all, (loaded) => work(loaded.application.exhibits!, loaded));
}
