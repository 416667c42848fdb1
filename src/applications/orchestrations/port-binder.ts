import { adapterForTransportType } from "../../adapters/index.ts";
import { didYouMean, type Place } from "../../base/index.ts";
import type { FixedBinding, LogicalPort } from "../../orchestrations/index.ts";
import type { PortBinding } from "../application.ts";
import { translateTransport } from "../bindings/transports.ts";
import type { Scope } from "../compile/scope.ts";
import { Unit } from "../compile/unit.ts";
import { childOf, entriesOf, Placed, settingOf, textOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";

type Kind = PortBinding["kind"];

const collections = { "receive port": "receivePorts", "send port": "sendPorts", group: "sendPortGroups" } as const;
const kindsFor = { receive: ["receive port"], send: ["send port", "group"] } as const;

/** The binding of a logical port, and the settings of its physical port if that has to be made. */
export interface Bound {
  readonly binding: PortBinding;
  readonly made?: Placed;
}

/** Finds the physical port for each logical one, or makes it. */
export class PortBinder {
  readonly #settings: Setting;
  readonly #scope: Scope;
  /** In a sandbox, logical ports of one name and shape share a folder. */
  readonly #shapes = new Map<string, string>();

  constructor(settings: Setting, scope: Scope) {
    this.#settings = settings;
    this.#scope = scope;
  }

  /** The ports that were made, as settings for waybill.yaml to lie over. */
  static settingsOf(all: readonly Bound[]): Setting {
    const madeOf = (kind: Kind): Map<string, Placed> =>
      new Map(all.flatMap(({ binding, made }) => (made && binding.kind === kind ? [[binding.boundTo, made]] : [])));
    return settingOf({ receivePorts: madeOf("receive port"), sendPorts: madeOf("send port") }, {});
  }

  /**
   * `unit` is the orchestration that declares the port, and `source` its place. With `isByName`, a port that is not
   * bound is the physical one of its own name. Undefined if the port needs none.
   */
  bind(unit: Unit, port: LogicalPort, source: Place, isByName: boolean): Bound | undefined {
    const needsOne = port.binding === "later" || (port.binding === "dynamic" && this.#kindsOf(port.name).length > 0);
    const named = textOf(childOf(unit.setting, "ports"), port.name) ?? (isByName && needsOne ? port.name : undefined);
    const refuse = (code: string, message: string): undefined => {
      unit.report("invalid", code, `Port ${port.name} ${message}`, "ports", port.name);
    };
    if (port.binding === "direct")
      return named === undefined ? undefined : refuse("orchestration.direct-port", "is direct, so it cannot be bound.");

    const inSandbox = this.#scope.sandbox !== undefined;
    if (port.binding === "role" && named === undefined && !inSandbox) return undefined;
    // A sandbox makes the ports that are missing, but must not hide a slip in the name of one that is there.
    const isMade = (name: string): boolean =>
      inSandbox && this.#kindsOf(name).length === 0 && !(isByName && didYouMean(name, this.#namesFor(port)));
    if (named !== undefined && !isMade(named)) {
      const fault = this.#faultOf(port, named);
      return fault ? refuse("orchestration.wrong-port", fault) : { binding: this.#bindingOf(port, named) };
    }
    if (inSandbox) return this.#inSandbox(port, source);
    if (port.binding === "later") {
      const wanted = kindsFor[port.direction].join(" or ");
      return refuse("orchestration.unbound-port", `is not bound. Name a ${wanted} for it under \`ports\`.`);
    }
    const name = `${port.owner}.${port.name}`;
    const transport = typeof port.binding === "string" ? { dynamic: true } : this.#fixed(port, port.binding, source);
    return this.#make(port, name, transport, source);
  }

  #kindsOf(name: string): Kind[] {
    return (Object.keys(collections) as Kind[]).filter((kind) => this.#physical(kind).has(name));
  }

  #physical(kind: Kind): ReadonlyMap<string, Setting> {
    return entriesOf(childOf(this.#settings, collections[kind]));
  }

  #bindingOf({ owner, name, direction }: LogicalPort, boundTo: string): PortBinding {
    const kinds = kindsFor[direction];
    return { owner, name, boundTo, kind: kinds.find((kind) => this.#physical(kind).has(boundTo)) ?? kinds[0] };
  }

  #namesFor({ direction }: LogicalPort): string[] {
    return kindsFor[direction].flatMap((kind) => [...this.#physical(kind).keys()]);
  }

  /** The end of a sentence about the logical port. */
  #faultOf(port: LogicalPort, name: string): string | undefined {
    const { kind } = this.#bindingOf(port, name);
    const setting = this.#physical(kind).get(name);
    if (setting === undefined) {
      const [other] = this.#kindsOf(name);
      return other
        ? `${port.direction}s, so it needs a ${kind}, and "${name}" is a ${other}.`
        : `is bound to "${name}", and there is no such ${kind}.${suggestion(name, this.#namesFor(port))}`;
    }
    const physical = new Unit(name, name, setting);
    const ways = (twoWay: boolean): string => (twoWay ? "two-way" : "one-way");
    if (port.twoWay !== (physical.flag("twoWay") === true))
      return `is ${ways(port.twoWay)}, and ${kind} "${name}" is ${ways(!port.twoWay)}.`;
    if (port.binding === "dynamic" && physical.flag("dynamic") !== true)
      return `is dynamic, and ${kind} "${name}" is not.`;
    return undefined;
  }

  #inSandbox(port: LogicalPort, source: Place): Bound {
    const { direction, twoWay, binding } = port;
    const key = `${direction} ${port.name}`;
    const receivePipeline = port.isPassThrough ? undefined : "XMLReceive";
    const pipelines = { receivePipeline, ...(typeof binding === "object" && pipelinesOf(binding)) };
    const shape = JSON.stringify([twoWay, pipelines]);
    if (!this.#shapes.has(key)) this.#shapes.set(key, shape);
    const isDefined = kindsFor[direction].some((kind) => this.#physical(kind).has(port.name));
    if (isDefined && this.#faultOf(port, port.name) === undefined) return { binding: this.#bindingOf(port, port.name) };

    const isFree = !isDefined && this.#shapes.get(key) === shape && !this.#isLocation(port.name);
    const name = isFree ? port.name : `${port.owner}.${port.name}`;
    // A sandbox puts a folder in the place of any transport, so these only have to be valid.
    const transport =
      direction === "send" ? { dynamic: true } : { adapter: "http", route: `/${encodeURIComponent(name)}` };
    return this.#make(port, name, { ...transport, ...pipelineSettings(port, pipelines) }, source);
  }

  #isLocation(name: string): boolean {
    return [...this.#physical("receive port").values()].some((port) => childOf(childOf(port, "locations"), name));
  }

  /** What the designer's "specify now" says. */
  #fixed(port: LogicalPort, binding: FixedBinding, source: Place): object {
    const { transportType } = binding;
    // The designer writes a folder as a URL, with nothing escaped.
    const address = binding.address.replace(/^file:\/\/(\/(?=[a-z]:|\\))?/i, "");
    const adapter = adapterForTransportType(this.#scope.adapters, transportType);
    const transport = adapter?.[port.direction]
      ? translateTransport(adapter, port.direction, { transportType, address }, [], {
          type: source,
          address: source,
          data: source,
        })
      : { adapter: transportType };
    return { ...transport, ...pipelineSettings(port, binding) };
  }

  #make(port: LogicalPort, name: string, transport: object, source: Place): Bound {
    const { twoWay } = port;
    const settings = port.direction === "send" ? transport : { locations: new Map([[name, transport]]) };
    return { binding: this.#bindingOf(port, name), made: new Placed({ twoWay, ...settings }, source) };
  }
}

type PipelineNames = Pick<FixedBinding, "receivePipeline" | "sendPipeline">;

function pipelinesOf({ receivePipeline, sendPipeline }: FixedBinding): PipelineNames {
  return { ...(receivePipeline && { receivePipeline }), sendPipeline };
}

function pipelineSettings(
  { direction, twoWay }: LogicalPort,
  { receivePipeline, sendPipeline }: PipelineNames,
): object {
  const [pipeline, reply] = direction === "receive" ? [receivePipeline, sendPipeline] : [sendPipeline, receivePipeline];
  return { pipeline, replyPipeline: twoWay ? reply : undefined };
}
