import type { TypeSyntax } from "../../dotnet/index.ts";
import type { OperationPart, PortOperation } from "../orchestration.ts";
import { Refusal } from "./refusal.ts";
import type { PortSymbol, Site } from "./site.ts";

/** The operations of a port type, as a service describes them to its callers. */
export function operationsOf({ syntax, namespace }: PortSymbol["type"], { build }: Site): PortOperation[] {
  const partsOf = (type: TypeSyntax): OperationPart[] => {
    try {
      return build.toolkit
        .messageKind(type, namespace)
        .parts.map(({ name, documents: [document], messageTypes: [messageType] }) => ({
          name,
          messageType,
          schemaType: document && (document.typeName ?? document.messageType),
        }));
    } catch (error) {
      // A type that cannot be found is reported where a message has it, and an unused operation stops nothing.
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
  return syntax.operations.map(({ name, request, response, faults }) => ({
    name,
    request: partsOf(request),
    response: response && partsOf(response),
    faults: faults.map((fault) => ({ name: fault.name, parts: partsOf(fault.type) })),
  }));
}
