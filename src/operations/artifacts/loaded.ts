import { WaybillError } from "../../base/index.ts";
import type { Runnable } from "../../hosts/index.ts";
import type { DeployedApplication } from "../manifest.ts";
import type { OperationContext } from "../operation.ts";

/** Lends `work` one of a deployment's applications as the node has compiled it. */
export function withLoaded<T>(
  { node }: OperationContext,
  application: DeployedApplication,
  all: readonly DeployedApplication[],
  work: (loaded: Runnable) => Promise<T> | T,
): Promise<T> {
  if (node) return node.lend(application, all, work);
  throw new WaybillError("operation.no-node", {
    message: "Only a running node has the application compiled.",
    blame: "environment",
  });
}
