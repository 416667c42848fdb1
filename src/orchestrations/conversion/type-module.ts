import type { Embedding } from "../../dotnet/index.ts";
import type { Defined } from "../xlang/odx-files.ts";
import { rendered, type Line } from "./text.ts";

/** An .odx with only these types in it, for what still names them after its orchestration has gone. */
export function typeModule(definitions: readonly Defined[], { typeText }: Embedding): string {
  const braced = (head: string, members: Line[]): Line[] => [head, "{", members, "};"];
  const linesOf = ({ syntax }: Defined): Line[] => {
    const head = `public ${syntax.kind} ${syntax.name}`;
    switch (syntax.kind) {
      case "porttype":
        return braced(
          head,
          syntax.operations.map(({ name, request, response, faults }) => {
            const types = [
              typeText(request),
              ...(response ? [typeText(response)] : []),
              ...faults.map((fault) => `${fault.name} = ${typeText(fault.type)}`),
            ];
            return `${response ? "requestresponse" : "oneway"} ${name} { ${types.join(", ")} };`;
          }),
        );
      case "messagetype":
        return braced(
          head,
          syntax.parts.map(({ isBody, type, name }) => `${isBody ? "body " : ""}${typeText(type)} ${name};`),
        );
      case "correlationtype":
        return braced(head, [syntax.properties.map(typeText).join(", ")]);
      case "servicelinktype":
        return braced(
          head,
          syntax.roles.map(({ name, portTypes }) => `${name} { ${portTypes.map(typeText).join(", ")} };`),
        );
      case "service":
        return [];
    }
  };
  return rendered([`module ${definitions[0]!.namespace}`, "{", definitions.flatMap(linesOf), "}"]);
}
