import type { Surroundings } from "../../adapters/index.ts";
import type { PortOperation } from "../../orchestrations/index.ts";
import type { Application } from "../application.ts";
import type { Scope } from "./scope.ts";

export function surroundingsOf(
  { library, properties, databases }: Scope,
  file: string,
  operations: readonly PortOperation[] = [],
): Surroundings {
  return {
    sources: library.sources,
    file,
    operations,
    databases,
    document: (name) => library.pipelines.documentNamed(name, file),
    propertyKey: (name) => properties.find(name, file).key,
  };
}

/** What the orchestrations that are bound to a receive port take through it. */
export function operationsAt(
  receivePort: string,
  { orchestrations, portBindings }: Pick<Application, "orchestrations" | "portBindings">,
): PortOperation[] {
  const ports = orchestrations.flatMap(({ orchestration }) => orchestration.ports);
  return portBindings
    .filter(({ kind, boundTo }) => kind === "receive port" && boundTo === receivePort)
    .flatMap(({ owner, name }) => ports.find((port) => port.owner === owner && port.name === name)?.operations ?? []);
}
