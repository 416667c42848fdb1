import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import type { BoundOrchestration } from "../../applications/index.ts";
import { didYouMean, WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { changeResult, settled } from "../deployments/application-shapes.ts";
import { change, replacing } from "../deployments/change.ts";
import { withLoaded } from "./loaded.ts";
import { deployedApplications, manifestOf, type DeployedApplication } from "../manifest.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { label } from "../shapes.ts";
import { shownCode } from "./shown-code.ts";

const figure = z.object({
  id: z.int(),
  kind: z.string(),
  name: z.string().optional().describe("What paths and breakpoints call it, if they know it."),
  note: z.string().optional(),
  code: z.string().optional().describe("Of a shape of an .odx, for administrators. Passwords are masked."),
  file: z.string().optional(),
  line: z.int().optional(),
  lanes: z.array(z.object({ title: z.string().optional(), figures: z.array(z.int()) })).describe("Side by side."),
});

const drawOrchestration = defineOperation({
  name: "orchestrations.draw",
  summary: "Give the shapes of an orchestration, in whichever language it is written, and its breakpoints.",
  route: "GET /orchestrations/:name",
  roles: audiences.staff,
  input: z.object({ name: label, deployment: z.int().min(1).optional().describe("Draw it as it was then.") }),
  output: z.object({
    application: z.string(),
    top: z.array(z.int()).describe("The ids of its outermost figures, in order."),
    figures: z.array(figure),
    breakpoints: z.array(z.string()),
  }),
  audit: false,
  async run({ name, deployment }, context) {
    const now = await deployedApplications(context.store);
    const then = deployment === undefined ? now : await applicationsAt(context.store, deployment);
    const { orchestration, breakpoints } = await compiled(name, then, context);
    const drawn = orchestration.draw?.() ?? [];
    const figures: z.input<typeof figure>[] = [];
    const idsOf = (some: typeof drawn): number[] =>
      some.map((one) => {
        const code = one.code && seesContent(context.caller) ? shownCode(one.code) : undefined;
        figures.push({ ...one, code, lanes: one.lanes.map((lane) => ({ ...lane, figures: idsOf(lane.figures) })) });
        return one.id;
      });
    const top = idsOf(drawn);
    // Breakpoints are always the current ones.
    const isCurrent = then === now || !now.some(owns(name));
    const current = isCurrent ? breakpoints : (await compiled(name, now, context)).breakpoints;
    return { application: ownerOf(name, then).name, top, figures, breakpoints: current };
  },
});

const setBreakpoints = defineOperation({
  name: "orchestrations.setBreakpoints",
  summary: "Say before which shapes every instance is suspended, until the application is next deployed.",
  route: "PUT /orchestrations/:name/breakpoints",
  roles: audiences.operators,
  input: z.object({ name: label, shapes: z.array(z.string()).max(1_000) }),
  output: changeResult,
  audit: ["name", "shapes"],
  async run({ name, shapes }, context) {
    const changed = await change(
      context.store,
      async (all) => {
        const { orchestration, breakpoints } = await compiled(name, all, context);
        const absent = shapes.find((shape) => !orchestration.shapes.includes(shape) && !breakpoints.includes(shape));
        if (absent !== undefined)
          throw new WaybillError("shape.unknown", {
            message: `${name} has no shape "${absent}".`,
            hint: didYouMean(absent, orchestration.shapes),
          });
        if (isDeepStrictEqual(new Set(shapes), new Set(breakpoints))) return undefined;
        const owner = ownerOf(name, all);
        const next = { ...owner, breakpoints: { ...owner.breakpoints, [name]: shapes } };
        return {
          applications: replacing(all, owner.name, next),
          action: "state",
          application: owner.name,
          summary: `${shapes.length > 0 ? "Set" : "Cleared"} the breakpoints of ${name}.`,
        };
      },
      { by: context.caller.name },
    );
    return settled(changed, context);
  },
});

export const drawingOperations = [drawOrchestration, setBreakpoints];

function owns(name: string): (application: DeployedApplication) => boolean {
  return ({ facts }) => facts.contracts.some((contract) => contract.name === name);
}

function ownerOf(name: string, all: readonly DeployedApplication[]): DeployedApplication {
  const owner = all.find(owns(name));
  if (owner) return owner;
  const names = all.flatMap(({ facts }) => facts.contracts.map((contract) => contract.name));
  throw new WaybillError("orchestration.unknown", {
    message: `No orchestration ${name} is deployed and able to run.`,
    hint: didYouMean(name, names),
  });
}

function compiled(
  name: string,
  all: readonly DeployedApplication[],
  context: OperationContext,
): Promise<BoundOrchestration> {
  return withLoaded(context, ownerOf(name, all), all, ({ application }) =>
    application.orchestrations.find(({ orchestration }) => orchestration.name === name)!,
  );
}

async function applicationsAt(store: Store, version: number): Promise<readonly DeployedApplication[]> {
  const deployment = await store.deployments.get(version);
  if (deployment) return manifestOf(deployment).applications;
  throw new WaybillError("deployment.unknown", { message: `The store has no deployment ${version}.` });
}
