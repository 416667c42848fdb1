import { WaybillError } from "../../base/index.ts";
import type { Type } from "../types/type.ts";

/** A .NET exception. Throw one from TypeScript for C# to catch by its type. */
export class DotNetException extends Error {
  /** Such as `System.FormatException`. */
  readonly typeName: string;
  readonly inner: DotNetException | null;
  /** What only some types have, such as `ParamName`. */
  readonly details: Record<string, unknown> = {};
  /** Set if the exception's class is written in C#. */
  declare readonly sourceType?: Type;

  constructor(typeName: string, message: string, inner: DotNetException | null = null) {
    super(message);
    this.typeName = typeName;
    this.inner = inner;
  }

  override toString(): string {
    const override = (this as { "get_Message/0"?: (self: unknown) => string })["get_Message/0"];
    const own = `${this.sourceType?.toString() ?? this.typeName}: ${override?.(this) ?? this.message}`;
    return this.inner ? `${own} ---> ${this.inner.toString()}` : own;
  }
}

export function raise(exception: DotNetException | null): never {
  throw notNull(exception);
}

export function notNull<T>(value: T | null): T {
  if (value === null) throw nullReference();
  return value;
}

export function argumentNotNull<T>(value: T | null, name: string): T {
  if (value === null) throw badArgument("Value cannot be null.", name, "System.ArgumentNullException");
  return value;
}

function nullReference(): DotNetException {
  return new DotNetException("System.NullReferenceException", "Object reference not set to an instance of an object.");
}

export function badArgument(
  message: string,
  name?: string | null,
  typeName = "System.ArgumentException",
): DotNetException {
  const exception = new DotNetException(typeName, name ? `${message}\r\nParameter name: ${name}` : message);
  exception.details["ParamName"] = name;
  return exception;
}

export function outOfRange(
  name: string | null,
  message = "Specified argument was out of the range of valid values.",
): DotNetException {
  return badArgument(message, name, "System.ArgumentOutOfRangeException");
}

/** Throws unless `count` items from `start` lie within `length`. */
export function checkRange(start: number, count: number, length: number, name = "startIndex"): void {
  if (start < 0 || start > length)
    throw outOfRange(name, "Index was out of range. Must be non-negative and less than the size of the collection.");
  if (count < 0 || start + count > length)
    throw outOfRange("count", "Index and count must refer to a location within the string or collection.");
}

export function badFormat(message = "Input string was not in a correct format."): DotNetException {
  return new DotNetException("System.FormatException", message);
}

export function overflow(message = "Arithmetic operation resulted in an overflow."): DotNetException {
  return new DotNetException("System.OverflowException", message);
}

export function divideByZero(): DotNetException {
  return new DotNetException("System.DivideByZeroException", "Attempted to divide by zero.");
}

export function invalidOperation(message: string): DotNetException {
  return new DotNetException("System.InvalidOperationException", message);
}

export function invalidCast(message = "Specified cast is not valid."): DotNetException {
  return new DotNetException("System.InvalidCastException", message);
}

/** What a `catch` sees. Waybill's own errors and exhausted memory pass through it, as a stack overflow does in .NET. */
export function catchable(error: unknown): DotNetException {
  if (error instanceof WaybillError || error instanceof RangeError) throw error;
  if (error instanceof DotNetException) return error;
  // Generated code reads fields and elements without a test of its own, and lets JavaScript find the null.
  if (error instanceof TypeError && /null|not iterable/.test(error.message)) return nullReference();
  return new DotNetException("System.Exception", error instanceof Error ? error.message : String(error));
}

/** The .NET type and message of anything that compiled code throws. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof RangeError)) return catchable(error).toString().replaceAll("\r\n", " ");
  return `System.${error.message.includes("call stack") ? "StackOverflow" : "OutOfMemory"}Exception: ${error.message}.`;
}

/** Ends a `TryParse`. */
export function tryInto<T>(result: { value: T }, zero: T, parsed: T | undefined): boolean {
  result.value = parsed ?? zero;
  return parsed !== undefined;
}
