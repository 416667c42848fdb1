import { assert, describeError, WaybillError } from "../../base/index.ts";
import { Data } from "../engine/values.ts";
import type { Language, Problem } from "../model.ts";
import { namespaces, type QName } from "./names.ts";

/** The XML of each part, by its name. A variable that is no message has one part, `value`. */
export type Parts = Readonly<Record<string, string>>;

export interface Fault {
  readonly name: QName;
  readonly reason: string;
  readonly data?: FaultData | undefined;
}

export interface FaultData {
  readonly messageType: string | undefined;
  /** Of an element, or of a message whose only part is one. */
  readonly element: string | undefined;
  readonly parts: Parts;
}

/** Carries a fault out of an expression. */
export class Raised extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.reason);
    this.fault = fault;
  }
}

/** A problem that a partner's fault is the cause of. */
export type FaultReply = Extract<Problem, { kind: "fault" }> & { readonly fault: Fault };

/** The standard faults of both versions go by the names of the later one. */
export function faultName({ namespace, local }: QName): QName {
  return { namespace: namespace === namespaces["1.1"] ? namespaces["2.0"] : namespace, local };
}

function standardFault(local: string, reason: string): Fault {
  return { name: { namespace: namespaces["2.0"], local }, reason };
}

export function ownFault(local: string, reason: string): Fault {
  return { name: { namespace: namespaces.waybill, local }, reason };
}

export function raise(local: string, reason: string): never {
  throw new Raised(standardFault(local, reason));
}

/** Gives what goes wrong with the data inside `work` the name of a standard fault. */
export function faulting<T>(local: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return raise(local, describeError(error));
  }
}

export function faultIn(exception: unknown): Fault {
  return (exception as Data<Fault>).content;
}

export function describeFault({ name, reason }: Fault): string {
  return `${name.local}: ${reason}`;
}

/** All that a process holds is JSON data, which the engine saves by itself. */
export const language: Language = {
  exceptionFor(problem) {
    if ("fault" in problem) return new Data((problem as FaultReply).fault);
    if (problem.kind === "correlation") return new Data(standardFault("correlationViolation", problem.message));
    return new Data(ownFault("invocationFailure", problem.message));
  },
  caught: (error) => new Data(error instanceof Raised ? error.fault : ownFault("runtimeFault", describeError(error))),
  describe: (exception) => describeFault(faultIn(exception)),
  retryAsked: () => undefined,
  save: () => assert(false, "a BPEL process holds a value that is not data"),
  restore: () => [],
};
