import { findingOf, WaybillError, type Finding, type Place } from "../base/index.ts";
import type { RuleEngine } from "../rules/index.ts";
import type { MessageTypes } from "./message-types.ts";
import type { Setting } from "./settings.ts";
import type { Step } from "./step.ts";

export type Direction = "receive" | "send";

/** What a component is built with. */
export interface Workshop {
  readonly types: MessageTypes;
  readonly baseFolder: string;
  /** Loads the engine that runs the deployed policies. */
  rules(): Promise<RuleEngine>;
  /** Reports a setting that is missing. A .btp that is checked by itself may still get it from a port. */
  lacks(message: string): void;
  warn(code: string, message: string): void;
}

/** A component that comes with Waybill. */
export interface StandardComponent<S = Record<string, unknown>> {
  /** Its name in waybill.yaml. */
  readonly name: string;
  /** Its name in a .btp. */
  readonly className?: string;
  readonly direction: Direction | "either";
  /** Disassemblers that follow one another in a list share a stage. */
  readonly isDisassembler?: boolean;
  readonly settings: { readonly [K in keyof S]: Setting<S[K]> };
  /** Throws if the settings do not fit together. */
  create(settings: S, workshop: Workshop): Step;
}

/** Infers the type of the settings for `create`. */
export function standardComponent<S>(component: StandardComponent<S>): StandardComponent {
  return component as StandardComponent;
}

const unsupportedCode = "pipeline.unsupported";

export function unsupported(symbol: string, message: string, hint: string): WaybillError {
  return new WaybillError(unsupportedCode, { message, hint, symbol });
}

export function badSettings(message: string, hint: string): WaybillError {
  return new WaybillError("pipeline.bad-setting", { message, hint });
}

/** `place` is for an error that names no file of its own. */
export function findingAt(error: WaybillError, place: Place): Finding {
  const placed = error.file === undefined ? error.at(place) : error;
  return findingOf(placed, error.code === unsupportedCode ? "unsupported" : "invalid");
}
