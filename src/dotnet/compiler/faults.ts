import { didYouMean, type Finding, type FindingKind, type Place } from "../../base/index.ts";
import type { Type } from "../types/type.ts";

/** Stops the compiling of one statement, and becomes a finding. */
export class Fault extends Error {
  readonly kind: FindingKind;
  readonly code: string;
  readonly symbol: string | undefined;
  /** Set by the innermost piece of syntax that it passes through. */
  place: Place | undefined;

  constructor(kind: FindingKind, code: string, message: string, symbol?: string) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.symbol = symbol;
  }

  /** Adds a sentence, if there is one. */
  withHint(hint: string | undefined): this {
    if (hint) this.message += ` ${hint}`;
    return this;
  }

  get finding(): Finding {
    const { kind, code, message, symbol } = this;
    return { kind, code, message, symbol, ...this.place };
  }
}

export function invalid(message: string): Fault {
  return new Fault("invalid", "csharp.invalid", `${message} Correct the C#.`);
}

export function unsupported(what: string, remedy = "Rewrite it, or supply the member in TypeScript."): Fault {
  const message = `This C# uses ${what}, which is not supported. ${remedy}`;
  return new Fault("unsupported", "csharp.unsupported", message, what);
}

export function missingType(written: string): Fault {
  const name = written.replace(/^global\./, "");
  const message = `${name} is neither in Waybill's .NET library nor in the application's C#. Add its source, or supply it in TypeScript.`;
  return new Fault("needs-code", "csharp.missing-type", message, name);
}

export function missingMember(owner: Type, name: string, argumentList = ""): Fault {
  const absent = firstMissing(owner.ancestors);
  if (absent) return missingType(absent.name);
  const symbol = name === ".ctor" ? owner.name : `${owner.kind === "array" ? "System.Array" : owner.name}.${name}`;
  const where = owner.isFromSource ? "the application's C#" : "Waybill's .NET library";
  const message = `${name === ".ctor" ? "new " : ""}${symbol}${argumentList} is not in ${where}. Supply it in TypeScript.`;
  return new Fault("needs-code", "csharp.missing-member", message, symbol).withHint(memberHint(owner, name));
}

/** Undefined if the name is right, and it is only its use that does not fit. */
function memberHint(owner: Type, name: string): string | undefined {
  const isWritten = (each: string): boolean => /^(?!op_)[\p{L}\p{N}_]+$/u.test(each);
  const known = owner.ancestors.flatMap((type) => type.memberNames()).map((each) => each.replace(/^[gs]et_/, ""));
  return isWritten(name) && !known.includes(name) ? didYouMean(name, known.filter(isWritten)) : undefined;
}

/** The first of these types, or of their arguments, whose name resolved to nothing. */
export function firstMissing(types: readonly Type[]): Type | undefined {
  for (const type of types) {
    const found = type.kind === "missing" ? type : firstMissing(type.typeArguments);
    if (found) return found;
  }
  return undefined;
}

/** Types do not fit together. If one of them is absent, that is the cause to report. */
export function mismatch(message: string, ...types: Type[]): Fault {
  const absent = firstMissing(types.flatMap((type) => type.ancestors));
  return absent ? missingType(absent.name) : invalid(message);
}

export function located<T>(place: Place, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Fault) error.place ??= place;
    throw error;
  }
}

/** Gives the fault instead of throwing it. */
export function attempt<T>(compile: () => T): T | Fault {
  try {
    return compile();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}
