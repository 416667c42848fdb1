import { integerKinds } from "../runtime/integers.ts";
import { arrayFrom } from "../runtime/objects.ts";
import type { Member, Type } from "../types/type.ts";
import { convert, converts, typeConverts } from "./conversions.ts";
import { type Fault, firstMissing, missingMember, missingType } from "./faults.ts";
import { inferTypeArguments, signatureOf } from "./inference.ts";
import { newFrame, Scope } from "./scope.ts";
import { type CallArgument, type Operand, type Value, value } from "./values.ts";

/** A member that can take a list of arguments, and how. */
export interface Match {
  readonly member: Member;
  readonly arguments: readonly CallArgument[];
  /** For each argument, the index of its parameter and the type that it converts to. */
  readonly positions: readonly number[];
  readonly types: readonly Type[];
  /** The last arguments are gathered into the `params` array. */
  readonly isExpanded: boolean;
  readonly declared: Member;
}

export function bestMatch(
  candidates: readonly Member[],
  list: readonly CallArgument[],
  typeArguments: readonly Type[] = [],
): Match | undefined {
  const applicable = candidates.flatMap(
    (member) => match(member, list, typeArguments, false) ?? match(member, list, typeArguments, true) ?? [],
  );
  const isOutranked = ({ member }: Match): boolean =>
    applicable.some(
      ({ member: other }) =>
        other.owner !== member.owner &&
        !other.modifiers.has("override") &&
        other.owner.ancestors.includes(member.owner) &&
        other.source,
    );
  // The source has been through a C# compiler, so a tie is ours and either will do.
  return applicable
    .filter((each) => !isOutranked(each))
    .reduce<Match | undefined>((best, each) => (!best || compare(each, best) > 0 ? each : best), undefined);
}

/** Why no overload fits. */
export function noMatch(
  owner: Type,
  name: string,
  candidates: readonly Member[],
  list: readonly CallArgument[],
): Fault {
  const types = list.flatMap(({ operand }) => (operand.kind === "value" ? [operand.type] : []));
  for (const { operand } of list) if (operand.kind === "untyped") operand.explain?.();
  const absent = firstMissing([...types, ...candidates.flatMap((member) => member.parameters.map(({ type }) => type))]);
  if (absent) return missingType(absent.name);
  const described = list.map(({ operand }) => (operand.kind === "value" ? operand.type.display : "…"));
  return missingMember(owner, name, `(${described.join(", ")})`);
}

export function chooseOverload(
  owner: Type,
  name: string,
  candidates: readonly Member[],
  list: readonly CallArgument[],
): Match {
  const found = bestMatch(candidates, list);
  if (!found) throw noMatch(owner, name, candidates, list);
  return found;
}

function match(
  declared: Member,
  list: readonly CallArgument[],
  typeArguments: readonly Type[],
  isExpanded: boolean,
): Match | undefined {
  const { parameters, typeParameters } = declared;
  const last = parameters.length - 1;
  if (isExpanded && !(parameters[last]?.isParams && parameters[last].type.kind === "array")) return undefined;
  if (typeArguments.length > 0 && typeArguments.length !== typeParameters.length) return undefined;
  const positions = list.map(({ name }, index) =>
    name === undefined
      ? isExpanded
        ? Math.min(index, last)
        : index
      : parameters.findIndex((parameter) => parameter.name === name),
  );
  if (positions.some((position, index) => parameters[position]?.passing !== list[index]!.passing)) return undefined;
  if (
    parameters.some(
      (parameter, index) => !positions.includes(index) && !parameter.default && !(isExpanded && index === last),
    )
  )
    return undefined;

  const typesOf = (member: Member): Type[] =>
    positions.map((position) =>
      isExpanded && position === last ? member.parameters[last]!.type.element : member.parameters[position]!.type,
    );
  let member = declared;
  if (typeParameters.length > 0) {
    const chosen =
      typeArguments.length > 0
        ? typeArguments
        : inferTypeArguments(
            declared,
            typesOf(declared).map((type, index) => [list[index]!.operand, type]),
          );
    if (!chosen) return undefined;
    member = declared.instantiate(chosen);
  }
  const types = typesOf(member);
  const fits = ({ passing, operand }: CallArgument, index: number): boolean =>
    passing !== "value" && operand.kind === "value" ? operand.type === types[index] : converts(operand, types[index]!);
  return list.every(fits) ? { member, arguments: list, positions, types, isExpanded, declared } : undefined;
}

/** Positive if `a` is the better member. */
function compare(a: Match, b: Match): number {
  const verdicts = a.arguments.map(({ operand }, index) => compareTargets(operand, a.types[index]!, b.types[index]!));
  const verdict = Number(verdicts.includes(1)) - Number(verdicts.includes(-1));
  const fewer = (count: (each: Match) => number): number => count(b) - count(a);
  return (
    verdict ||
    fewer(({ declared }) => Number(declared.typeParameters.length > 0)) ||
    fewer(({ isExpanded }) => Number(isExpanded)) ||
    fewer(({ member, isExpanded }) => (isExpanded ? -1 : 1) * member.parameters.length) ||
    fewer(({ declared }) => declared.typeParameters.length)
  );
}

function compareTargets(operand: Operand, a: Type, b: Type): number {
  if (a === b) return 0;
  if (operand.kind === "untyped") {
    const [one, other] = [signatureOf(a), signatureOf(b)];
    const result = one && other && operand.resultFor?.(one.parameters.map(({ type }) => type));
    if (!result) return 0;
    if (one.result.keyword === "void" || other.result.keyword === "void")
      return Number(other.result.keyword === "void") - Number(one.result.keyword === "void");
    return compareTargets(value(result, ""), one.result, other.result);
  }
  if (operand.type === a || operand.type === b) return operand.type === a ? 1 : -1;
  const narrower = Number(typeConverts(a, b)) - Number(typeConverts(b, a));
  const [one, other] = [a, b].map((type) => integerKinds.get(type.withoutNullable.keyword ?? ""));
  return narrower || (one && other ? Number(one.isSigned) - Number(other.isSigned) : 0);
}

/** One value for each parameter. */
export function argumentValues(
  { member, arguments: list, positions, types, isExpanded }: Match,
  scope: Scope,
): Value[] {
  const converted = list.map(({ operand, passing }, index) =>
    passing !== "value" && operand.kind === "value" ? operand : convert(operand, types[index]!, scope),
  );
  return member.parameters.map((parameter, position) => {
    const given = converted.filter((_, index) => positions[index] === position);
    if (isExpanded && parameter.isParams) return arrayValue(parameter.type, given, scope);
    if (given[0]) return given[0];
    const declaring = new Scope(scope.compiler, scope.unit, member.source!.names, newFrame(undefined, false));
    return convert(declaring.operand(parameter.default!), parameter.type, scope);
  });
}

export function arrayValue(type: Type, items: readonly Value[], scope: Scope): Value {
  const list = `[${items.map((item) => item.code).join()}]`;
  return value(type, type.element.keyword === "byte" ? scope.call(arrayFrom(type.element), list) : list, true);
}
