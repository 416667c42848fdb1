/** Whose fault an error is. It decides the exit code: 1 for input, 2 for usage, 3 for environment. */
export type Blame = "input" | "usage" | "environment";

/** A place in a file or a message. Lines and columns start at 1. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

export interface ErrorDetails extends Place {
  /** What happened, and to which item. Never holds a secret or a body. */
  readonly message: string;
  /** What to do about it. */
  readonly hint?: string;
  /** Defaults to "input". */
  readonly blame?: Blame;
  /** The name that could not be resolved, where there is one. */
  readonly symbol?: string;
  readonly cause?: unknown;
}

/** An expected failure with a stable code, such as `routing.no-subscriber`. Anything else thrown is a bug. */
export class WaybillError extends Error implements Place {
  override readonly name: string = "WaybillError";
  readonly code: string;
  readonly hint: string | undefined;
  readonly blame: Blame;
  readonly symbol: string | undefined;
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly column: number | undefined;

  constructor(code: string, details: ErrorDetails) {
    super(details.message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.hint = details.hint;
    this.blame = details.blame ?? "input";
    this.symbol = details.symbol;
    this.file = details.file;
    this.line = details.line;
    this.column = details.column;
  }

  /** The same error, with the parts of its place that it lacked. */
  at(place: Place): WaybillError {
    const { message, hint, blame, symbol, cause } = this;
    const { file = place.file, line = place.line, column = place.column } = this;
    return new WaybillError(this.code, { message, hint, blame, symbol, cause, file, line, column });
  }
}

/** For a `catch` that knows where it is: one of our errors gains the place, and anything else stays as it is. */
export function errorAt(error: unknown, place: Place): unknown {
  return error instanceof WaybillError ? error.at(place) : error;
}

/** Whether the message or file is at fault, so that trying again would not help. */
export function isBadInput(error: unknown): error is WaybillError {
  return error instanceof WaybillError && error.blame === "input";
}

/** Undefined if `read` throws one of our errors. A bug is still thrown. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof WaybillError) return undefined;
    throw error;
  }
}

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return codes.includes(codeOf(error));
}

/** The code of one of our errors, or of one from Node or a library. */
export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : "unexpected";
}

export function describePlace({ file, line, column }: Place): string {
  if (file !== undefined) return [file, line, line && column].filter((part) => part !== undefined).join(":");
  if (line === undefined) return "";
  return column === undefined ? `Line ${line}` : `Line ${line}, column ${column}`;
}

/** One line for a person: the place, what happened and the remedy. */
export function describeError(error: unknown): string {
  if (!(error instanceof WaybillError)) return error instanceof Error ? error.message || codeOf(error) : String(error);
  const place = describePlace(error);
  return `${place && `${place}: `}${error.message}${error.hint ? ` ${error.hint}` : ""}`;
}

/** For invariants of our own. Bad input is an ordinary error, never an assertion. */
export function assert(condition: unknown, broken: string): asserts condition {
  if (!condition) throw new Error(`Internal error: ${broken}`);
}

/** An error as it crosses to another thread or process. */
export interface WireError extends Pick<ErrorDetails, "message" | "blame" | "symbol"> {
  readonly code: string;
}

export function errorToWire(error: unknown): WireError {
  const { blame, symbol } = error instanceof WaybillError ? error : ({} as Partial<WaybillError>);
  return { code: codeOf(error), message: describeError(error), blame, symbol };
}

export function errorFromWire({ code, ...details }: WireError): WaybillError {
  return new WaybillError(code, details);
}
