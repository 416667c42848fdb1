import type { ExpressionOf } from "../syntax/tree.ts";
import { type Member, type Type, TypeKeyed } from "../types/type.ts";
import { commonType, convert, converts } from "./conversions.ts";
import { attempt, Fault, mismatch } from "./faults.ts";
import { signatureOf } from "./inference.ts";
import type { Scope } from "./scope.ts";
import { type Operand, type Untyped, value } from "./values.ts";

/** A lambda compiled for one list of parameter types, before its result type is known. */
interface Trial {
  readonly scope: Scope;
  readonly parameters: string;
  readonly returned: readonly Operand[];
}

export function lambda({ parameters, body }: ExpressionOf<"lambda">, outer: Scope): Untyped {
  const declaredTypes = parameters?.map(({ type }) => type && outer.type(type));
  const trials = new TypeKeyed<Trial | Fault>();
  let firstFault: Fault | undefined;

  const open = (types: readonly Type[], result: Type | undefined): { scope: Scope; parameters: string } => {
    const scope = outer.inner(result, true);
    const names = parameters?.map(({ name, passing }, index) =>
      scope.parameter(name, types[index]!, passing !== "value"),
    );
    return { scope, parameters: names?.join() ?? "" };
  };
  const takes = (types: readonly Type[]): boolean =>
    !declaredTypes ||
    (declaredTypes.length === types.length && declaredTypes.every((type, index) => !type || type === types[index]));
  const trialFor = (types: readonly Type[]): Trial | undefined => {
    if (!takes(types)) return undefined;
    const trial = trials.get(types, () =>
      attempt(() => {
        const opened = open(types, undefined);
        if ("value" in body) return { ...opened, returned: [opened.scope.operand(body.value)] };
        outer.compiler.body(body, opened.scope);
        return { ...opened, returned: opened.scope.frame.returned };
      }),
    );
    if (!(trial instanceof Fault)) return trial;
    firstFault ??= trial;
    return undefined;
  };
  const typesOf = (signature: Member): Type[] => signature.parameters.map(({ type }) => type);
  const explain = (): void => {
    if (firstFault) throw firstFault;
  };

  return {
    kind: "untyped",
    parameterTypes: declaredTypes,
    explain,
    resultFor(types) {
      const trial = trialFor(types);
      return trial && commonType(trial.returned);
    },
    fits(type) {
      const signature = signatureOf(type);
      const trial = signature && trialFor(typesOf(signature));
      if (!trial) return false;
      if (signature.result.keyword === "void") return "value" in body || trial.returned.length === 0;
      return trial.returned.every((operand) => converts(operand, signature.result));
    },
    as(type) {
      const signature = signatureOf(type);
      const trial = signature && trialFor(typesOf(signature));
      if (!trial) {
        explain();
        throw mismatch(`This lambda is not a ${type.display}.`, type);
      }
      const { result } = signature;
      const [returned] = trial.returned;
      if ("value" in body && returned) {
        const { code } =
          result.keyword === "void" && returned.kind === "value" ? returned : convert(returned, result, trial.scope);
        return value(type, `((${trial.parameters})=>${trial.scope.finish(`return ${code}`)})`, true);
      }
      const final = open(typesOf(signature), result);
      return value(
        type,
        `((${final.parameters})=>${final.scope.finish(outer.compiler.body(body, final.scope))})`,
        true,
      );
    },
  };
}
