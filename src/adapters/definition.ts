import type { z } from "zod";
import type { FindingKind } from "../base/index.ts";
import type { Context } from "../messages/index.ts";
import type { ReceiveEndpoint, SendEndpoint } from "./adapter.ts";
import type { BindingOptions } from "./binding-options.ts";
import type { Surroundings } from "./surroundings.ts";

/** Settings as they are written in waybill.yaml, before the schema has read them. */
export type WrittenSettings = Record<string, unknown>;

/** Something wrong with a port's settings. The loader adds the file, the line and the port's name. */
export interface SettingProblem {
  readonly code: string;
  readonly kind: FindingKind;
  /** What is wrong, then the remedy. */
  readonly message: string;
  /** The setting at fault. */
  readonly key?: string;
  /** The binding option at fault. */
  readonly symbol?: string;
  /**
   * On a warning: the application is sound, but the port cannot run here until an overlay supplies a path or a secret.
   * `check` passes and a sandbox runs it; a real run refuses to start with it in use.
   */
  readonly needsOverlay?: boolean;
}

export function invalidIf(condition: unknown, key: string, message: string): SettingProblem[] {
  return condition ? [{ code: "adapter.invalid-settings", kind: "invalid", key, message }] : [];
}

export function needsOverlayIf(condition: unknown, key: string, message: string): SettingProblem[] {
  return condition ? [{ code: "adapter.needs-overlay", kind: "warning", key, message, needsOverlay: true }] : [];
}

/** What a lint knows of the port that the settings belong to. */
export interface PortFacts {
  readonly twoWay: boolean;
}

/** What a receive location takes for itself. See `rivalry`. */
export interface Source {
  /** Equal for two locations that read the same folder, route or queue. Shown to people. */
  readonly place: string;
  /** The names that it takes there, with `*` and `?`. Without one it takes everything. */
  readonly mask?: string;
}

export interface DirectionDefinition<Schema extends z.ZodObject, Endpoint> {
  /** Its keys stand beside the port's own. Describe each one, and mark secrets with `field.secret`. */
  readonly settings: Schema;
  /** It can serve a request-response location, or a solicit-response port. */
  readonly twoWay?: boolean;
  lint?(settings: z.output<Schema>, port: PortFacts): readonly SettingProblem[];
  /** Adds to the settings what they refer to in the application, such as a WSDL. `lint` and `endpoint` get the result. */
  complete?(settings: z.output<Schema>, surroundings: Surroundings): z.output<Schema>;
  /** Settings from a BizTalk binding. Every option that it leaves unread is reported as unsupported. */
  fromBinding?(address: string, options: BindingOptions): WrittenSettings;
  /**
   * Does no input or output: that starts with the endpoint's `receive` or `open`. A setting that was filled in from the
   * environment may hold a secret anywhere.
   */
  endpoint(settings: z.output<Schema>, isFromEnvironment?: (key: string) => boolean): Endpoint;
}

export interface ReceiveDefinition<Schema extends z.ZodObject = z.ZodObject> extends DirectionDefinition<
  Schema,
  ReceiveEndpoint
> {
  source?(settings: z.output<Schema>, baseFolder: string): Source;
}

export interface SendDefinition<Schema extends z.ZodObject = z.ZodObject> extends DirectionDefinition<
  Schema,
  SendEndpoint
> {
  /** For dynamic ports: the address prefixes that pick this adapter, and its settings for one message. */
  readonly dynamic?: {
    readonly prefixes: readonly string[];
    settings(address: string, context: Context): WrittenSettings;
  };
}

/** An adapter, declared once. Its types, validation, editor schema and reference all come from this. */
export interface Adapter<Receive extends z.ZodObject = z.ZodObject, Send extends z.ZodObject = z.ZodObject> {
  /** The value of `adapter` in waybill.yaml. */
  readonly name: string;
  readonly summary: string;
  /** The `TransportType` names in BizTalk bindings that it answers to. */
  readonly transportTypes?: readonly string[];
  /** Of WCF-Custom and WCF-CustomIsolated ports, it answers to those with these values of `BindingType`. */
  readonly wcfBindings?: readonly string[];
  readonly receive?: ReceiveDefinition<Receive>;
  readonly send?: SendDefinition<Send>;
}

/** Declares an adapter, and infers the type of its settings from their schemas. */
export function defineAdapter<Receive extends z.ZodObject, Send extends z.ZodObject>(
  adapter: Adapter<Receive, Send>,
): Adapter<Receive, Send> {
  return adapter;
}

export function isWcfCustom(transportType: string): boolean {
  return /^WCF-Custom(Isolated)?$/i.test(transportType);
}

export function adapterForTransportType(
  adapters: readonly Adapter[],
  transportType: string,
  wcfBinding = "",
): Adapter | undefined {
  const has = (names: readonly string[] = [], wanted = ""): boolean =>
    names.some((name) => name.toLowerCase() === wanted.toLowerCase());
  return adapters.find(
    ({ transportTypes, wcfBindings }) =>
      has(transportTypes, transportType) || (isWcfCustom(transportType) && has(wcfBindings, wcfBinding)),
  );
}
