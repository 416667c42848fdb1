import type { Member, Type } from "../types/type.ts";
import { commonType } from "./conversions.ts";
import { type Operand, value } from "./values.ts";

/** The method that gives a delegate type its parameters and result. */
export function signatureOf(type: Type): Member | undefined {
  return type.kind === "delegate" ? type.members("Invoke")[0] : undefined;
}

/** Works out a generic method's type arguments from each argument and the type of its parameter. */
export function inferTypeArguments(method: Member, pairs: readonly (readonly [Operand, Type])[]): Type[] | undefined {
  const bounds = new Map<Type, Type[]>(method.typeParameters.map((parameter) => [parameter, []]));

  const learn = (actual: Type | undefined, formal: Type): void => {
    if (!actual || actual.kind === "null" || actual.keyword === "void") return;
    if (bounds.has(formal)) bounds.get(formal)!.push(actual);
    else if (formal.kind === "nullable") learn(actual.withoutNullable, formal.element);
    else {
      const match = actual.ancestors.find(
        (type) => type.name === formal.name && type.typeArguments.length === formal.typeArguments.length,
      );
      match?.typeArguments.forEach((argument, index) => learn(argument, formal.typeArguments[index]!));
    }
  };
  const closed = (type: Type): Type | undefined => {
    if (bounds.has(type)) return commonType(bounds.get(type)!.map((bound) => value(bound, "")));
    if (type.typeArguments.length === 0) return type;
    const typeArguments = allClosed(type.typeArguments);
    return typeArguments && type.parts.reapply!(typeArguments);
  };
  const allClosed = (types: readonly Type[]): Type[] | undefined => {
    const results = types.map(closed);
    return results.every((type) => type !== undefined) ? results : undefined;
  };

  // A lambda can be compiled once its parameters are known, and its result may then settle those of the next.
  const waiting = new Set<() => boolean>();
  for (const [operand, formal] of pairs) {
    const signature = signatureOf(formal);
    if (operand.kind === "value") learn(operand.type, formal);
    else if (signature) {
      signature.parameters.forEach((parameter, index) => learn(operand.parameterTypes?.[index], parameter.type));
      waiting.add(() => {
        const inputs = allClosed(signature.parameters.map((parameter) => parameter.type));
        if (inputs) learn(operand.resultFor?.(inputs), signature.result);
        return inputs !== undefined;
      });
    }
  }
  for (let size = Infinity; waiting.size < size;) {
    size = waiting.size;
    for (const settle of waiting) if (settle()) waiting.delete(settle);
  }
  return allClosed(method.typeParameters);
}
