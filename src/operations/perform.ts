import type { z } from "zod";
import { WaybillError } from "../base/index.ts";
import type { Operation, OperationContext, OutputOf } from "./operation.ts";

/** The one way in which an operation runs, be it called by a command or over the API. */
export async function perform<O extends Operation>(
  operation: O,
  given: unknown,
  context: OperationContext,
): Promise<OutputOf<O>> {
  authorize(operation, context);
  const input = parseInput(operation.input, given);
  return operation.output.parse(await operation.run(input, context)) as OutputOf<O>;
}

export function authorize({ name, roles }: Operation, { caller }: OperationContext): void {
  if (roles.includes(caller.role)) return;
  throw new WaybillError("access.forbidden", {
    message: `${caller.name} has the role ${caller.role}, which may not call ${name}.`,
    hint: `It needs the role ${roles.join(" or ")}.`,
  });
}

/** A field that is misspelt is refused: ignoring a filter would widen what is acted on. */
export function parseInput<Input extends z.ZodObject>(schema: Input, given: unknown): z.output<Input> {
  const { data, error } = schema.strict().safeParse(given);
  if (!error) return data as z.output<Input>;
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new WaybillError("operation.bad-input", { message: `${problems.slice(0, 5).join("; ")}.` });
}
