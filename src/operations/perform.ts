import type { z } from "zod";
import { Access } from "../access/index.ts";
import { codeOf, WaybillError } from "../base/index.ts";
import type { Operation, OperationContext, OutputOf } from "./operation.ts";

/** The one way in which an operation runs, be it called by a command or over the API. */
export async function perform<O extends Operation>(
  operation: O,
  given: unknown,
  context: OperationContext,
): Promise<OutputOf<O>> {
  await authorize(operation, context);
  const input = parseInput(operation.input, given);
  const run = async (): Promise<OutputOf<O>> =>
    operation.output.parse(await operation.run(input, context)) as OutputOf<O>;
  const { name, audit } = operation;
  if (!audit) return run();

  // Recorded first: what cannot be recorded is not done.
  const { trail } = new Access(context);
  const asked = fieldsOf(input, audit);
  const id = await trail.record(context.caller, name, "begun", asked);
  // If the store goes away now, the record stays `begun`, and the caller must still hear what happened.
  const conclude = (outcome: "done" | "failed", more: object): Promise<void> =>
    trail.conclude(id, outcome, { ...more, ...asked }).catch(() => {});
  try {
    const output = await run();
    await conclude("done", fieldsOf(output, audit));
    return output;
  } catch (error) {
    await conclude("failed", { error: codeOf(error) });
    throw error;
  }
}

export async function authorize({ name, roles, audit }: Operation, context: OperationContext): Promise<void> {
  const { caller } = context;
  if (roles.includes(caller.role)) return;
  if (audit) await new Access(context).trail.record(caller, name, "refused");
  throw new WaybillError("access.forbidden", {
    message: `${caller.name} has the role ${caller.role}, which may not call ${name}.`,
    hint: `It needs the role ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(roles)}.`,
  });
}

function fieldsOf(value: unknown, names: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(value ?? {}).filter(([name]) => names.includes(name)));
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
