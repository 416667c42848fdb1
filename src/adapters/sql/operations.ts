import { decodeName, type XmlElement } from "../../xml/index.ts";
import { badRequest, inTurn, type Reply, type Work } from "./requests.ts";
import { performCall, routineKinds, xmlProcedure } from "./routine-operations.ts";
import { element, sqlNamespace } from "./shapes.ts";
import { performOnTable, tableOperations } from "./table-operations.ts";

export type Operation = (request: XmlElement, work: Work) => Promise<Reply>;

export const actionForms =
  "TableOp/<Insert|Select|Update|Delete>/<schema>/<table>, ViewOp/…, Procedure/<schema>/<name>, TypedProcedure/…, " +
  "XmlProcedure/…, ScalarFunction/…, TableFunction/… or CompositeOperation";

/** Refuses a request whose root is not the one that its action calls for. */
function expecting(root: string, action: string, operation: Operation): Operation {
  return (request, work) => {
    if (decodeName(request.local).toLowerCase() === root.toLowerCase()) return operation(request, work);
    const hint = "Map the message to the operation's schema, or correct the port's action.";
    throw badRequest(
      `The action ${action} takes a message whose root is ${root}, not ${request.local}.`,
      hint,
      request,
    );
  };
}

/** Undefined for an action that is not supported. */
export function operationOf(action: string): Operation | undefined {
  if (action === "CompositeOperation") return performAll;
  const [kind = "", ...path] = action.split("/");
  if (path.includes("")) return undefined;
  if ((kind === "TableOp" || kind === "ViewOp") && path.length === 3) {
    const [verb, schema, name] = path as [string, string, string];
    if (!Object.hasOwn(tableOperations, verb)) return undefined;
    const target = { schema, name, isView: kind === "ViewOp" };
    return expecting(verb, action, (request, work) => performOnTable(verb, target, request, work));
  }
  if ((kind !== xmlProcedure && !Object.hasOwn(routineKinds, kind)) || path.length !== 2) return undefined;
  const [schema, name] = path as [string, string];
  return expecting(name, action, (request, work) => performCall(kind, { schema, name }, request, work));
}

/** Each part of a composite operation says by its name and namespace what it is. */
function actionOf({ namespace, local }: XmlElement): string {
  const [folder, ...path] = namespace.startsWith(sqlNamespace) ? namespace.slice(sqlNamespace.length).split("/") : [];
  const kind = Object.keys(routineKinds).find((each) => routineKinds[each]!.folder === folder);
  return (kind ? [kind, ...path, decodeName(local)] : [folder, local, ...path]).join("/");
}

async function performAll(request: XmlElement, work: Work): Promise<Reply> {
  const steps = request.children.map((part) => {
    const operation = operationOf(actionOf(part));
    if (operation) return () => operation(part, work);
    const hint = `Give it the namespace of its own schema, such as ${sqlNamespace}TableOp/dbo/Orders.`;
    throw badRequest(`${part.local} is no operation on a table, a view or a procedure.`, hint, part);
  });
  const replies = await inTurn(work.session, steps, (step) => step());
  return () => element(`${request.local}Response`, replies.map((reply) => reply()).join(""), request.namespace);
}
