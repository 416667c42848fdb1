import { withArticle } from "../../base/index.ts";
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
  /** Each `return` in it is the index of its value, between NULs. */
  readonly code: string;
  readonly returned: readonly Operand[];
}

export function lambda({ parameters, body }: ExpressionOf<"lambda">, outer: Scope): Untyped {
  const declaredTypes = parameters?.map(({ type }) => type && outer.type(type));
  const trials = new TypeKeyed<Trial | Fault>();
  let firstFault: Fault | undefined;

  const compile = (types: readonly Type[]): Trial => {
    const scope = outer.inner(undefined, true);
    const names = parameters?.map(({ name, passing }, index) =>
      scope.parameter(name, types[index]!, passing !== "value"),
    );
    const code = outer.compiler.body(body, scope);
    return { scope, parameters: names?.join() ?? "", code, returned: scope.frame.returned };
  };
  const takes = (types: readonly Type[]): boolean =>
    !declaredTypes ||
    (declaredTypes.length === types.length && declaredTypes.every((type, index) => !type || type === types[index]));
  const trialFor = (types: readonly Type[]): Trial | undefined => {
    if (!takes(types)) return undefined;
    const trial = trials.get(types, () => attempt(() => compile(types)));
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
        throw mismatch(`This lambda is not ${withArticle(type.display)}.`, type);
      }
      const { result } = signature;
      const returning = (operand: Operand): string =>
        `return ${(result.keyword === "void" && operand.kind === "value" ? operand : convert(operand, result, trial.scope)).code};`;
      const pieces = trial.code
        .split("\0")
        .map((piece, index) => (index % 2 === 0 ? piece : returning(trial.returned[Number(piece)]!)));
      return value(type, `((${trial.parameters})=>${trial.scope.finish(pieces.join(""))})`, true);
    },
  };
}
