import { z } from "zod";
import { partKinds, partStates } from "../../applications/index.ts";
import type { Changed } from "./change.ts";
import { partsOf, type DeployedApplication, type RunningPart } from "../manifest.ts";
import type { OperationContext } from "../operation.ts";

export const part = z.object({
  kind: z.enum(partKinds),
  name: z.string(),
  application: z.string(),
  state: z.enum(partStates).optional().describe("How it stands now. A receive port has none."),
  configured: z.enum(partStates).optional().describe("What the application's files say."),
  cannotRun: z.boolean().optional().describe("It is configured off and has faults, so it cannot be started."),
  host: z.string().optional(),
  twoWay: z.boolean().optional(),
  port: z.string().optional().describe("The receive port of a location."),
  adapter: z.string().optional(),
  address: z.string().optional(),
  pipeline: z.string().optional(),
  maps: z.array(z.string()).optional(),
  filter: z.string().optional(),
  members: z.array(z.string()).optional(),
});

export const release = z.object({
  version: z.int().describe("The deployment that brought it."),
  hash: z.string(),
  env: z.string().optional(),
});

export const applicationSummary = z.object({
  name: z.string(),
  description: z.string().optional(),
  isDefault: z.boolean(),
  status: z.enum(["started", "partly started", "stopped", "no ports"]),
  release,
  references: z.array(z.string()),
  counts: z.object({ artifacts: z.int(), parts: z.int() }),
});

export const changeResult = z.object({
  version: z.int().describe("The deployment that is current now."),
  changed: z.boolean().describe("False if things stood so already."),
});

export const deploymentResult = changeResult.extend({
  application: z.string(),
  differences: z.array(
    z.object({
      change: z.enum(["added", "changed", "removed"]),
      kind: z.string(),
      name: z.string(),
      details: z.array(z.string()),
    }),
  ),
  warnings: z.array(z.string()),
});

export const dryRun = z.boolean().default(false).describe("Check it and say what would change, but change nothing.");

export function isOn({ state }: Pick<RunningPart, "state">): boolean {
  return state === "started" || state === "enabled";
}

export function summaryOf(
  application: DeployedApplication,
  all: readonly DeployedApplication[],
): z.input<typeof applicationSummary> {
  const { name, outline, release: current } = application;
  const switched = partsOf(application).filter((one) => one.state && (isOn(one) || !one.keptOff));
  const on = switched.filter(isOn).length;
  return {
    name,
    description: outline.description,
    isDefault: application === all[0],
    status:
      outline.parts.length === 0
        ? "no ports"
        : on === 0
          ? "stopped"
          : on < switched.length
            ? "partly started"
            : "started",
    release: current,
    references: [...outline.references],
    counts: { artifacts: outline.artifacts.length, parts: outline.parts.length },
  };
}

/** Has the node that serves the call move on at once, so that its caller sees the change. */
export async function settled(
  { version, changed }: Changed,
  { node }: OperationContext,
): Promise<z.input<typeof changeResult>> {
  await node?.refresh();
  return { version, changed };
}
