import type { ExpressionOf } from "../syntax/tree.ts";
import { storageOf } from "./calls.ts";
import { cast, convert, converts } from "./conversions.ts";
import { missingType, unsupported } from "./faults.ts";
import { binary, stepped } from "./operators.ts";
import { type Scope, typed } from "./scope.ts";
import { type Operand, type Storage, type Value, value } from "./values.ts";

export function store(storage: Storage, operand: Operand, scope: Scope): Value {
  return value(storage.type, storage.write(storage.operands, convert(operand, storage.type, scope).code));
}

export function assignment({ operator, target, value: source }: ExpressionOf<"assign">, scope: Scope): Value {
  if (target.kind === "name" && target.name === "_" && !scope.find("_")) return scope.value(source);
  const storage = storageOf(target, scope);
  const right = scope.operand(source);
  if (operator === "") return store(storage, right, scope);
  if (storage.type.kind === "missing") throw missingType(storage.type.name);
  if (storage.type.kind === "delegate" && operator !== "??") throw unsupported("events or combined delegates");
  return update(storage, scope, (old) =>
    operator === "??" ? coalesce(old, right, scope) : binary(operator, old, typed(right), scope),
  );
}

export function step({ operator, operand, isPostfix }: ExpressionOf<"step">, scope: Scope): Value {
  const storage = storageOf(operand, scope);
  if (!isPostfix) return update(storage, scope, (old) => stepped(operator, old, scope));
  const held = scope.temporary();
  const { code } = update(storage, scope, (old) => stepped(operator, value(old.type, `(${held}=${old.code})`), scope));
  return value(storage.type, `(${code},${held})`);
}

function update(storage: Storage, scope: Scope, change: (old: Value) => Value): Value {
  const held = storage.operands.map(() => scope.temporary());
  const written = storage.write(held, cast(change(storage.read(held)), storage.type, scope).code);
  return value(
    storage.type,
    `(${[...held.map((name, index) => `${name}=${storage.operands[index]}`), written].join()})`,
  );
}

/** `left ?? right` */
export function coalesce(left: Value, right: Operand, scope: Scope): Value {
  const plain = left.type.withoutNullable;
  const type = [plain, left.type].find((each) => converts(right, each)) ?? typed(right).type;
  const held = scope.temporary();
  const whenPresent = convert(value(plain, held), type, scope);
  const whenNull = convert(right, type, scope);
  return value(type, `((${held}=${left.code})!==null?${whenPresent.code}:${whenNull.code})`, whenNull.isNotNull);
}
