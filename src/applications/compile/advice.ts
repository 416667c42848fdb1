import { rivalry } from "../../adapters/index.ts";
import { nearest } from "../../base/index.ts";
import { splitPropertyKey, systemProperties, type Filter, type Test } from "../../messages/index.ts";
import type { ReceivePipeline } from "../../pipelines/index.ts";
import type { SendPort } from "../application.ts";
import { folderOf } from "../settings/data-folders.ts";
import { textOf } from "../settings/setting.ts";
import type { Listener } from "./receive-ports.ts";
import type { Unit } from "./unit.ts";

const promotedByPipelines = ["BTS.MessageType", "BTS.SchemaStrongName"];
const systemKeys = systemProperties.map(({ key }) => key);

/** Warns of settings that are valid one by one, but will not do together what their author hopes. */
export class Advisor {
  /** Undefined when users' code may promote anything. */
  readonly #promoted: ReadonlySet<string> | undefined;
  readonly #declared: ReadonlySet<string>;
  readonly #callers: readonly Listener[];
  readonly #readers: readonly Listener[];
  readonly #baseFolder: string;
  readonly #remedies = new Map<string, string>();

  constructor(
    listeners: readonly Listener[],
    promotions: readonly ReceivePipeline["promotes"][],
    declared: Iterable<string>,
    baseFolder: string,
  ) {
    const byEngine = systemProperties.filter(({ key, promoted }) => promoted && !promotedByPipelines.includes(key));
    const sets = [...new Set(promotions)];
    const promoted = new Set([
      ...byEngine.map(({ key }) => key),
      ...sets.flatMap((keys) => (keys === "unknown" ? [] : [...keys])),
    ]);
    this.#promoted = sets.includes("unknown") ? undefined : promoted;
    this.#declared = new Set([...declared, ...promotedByPipelines]);
    this.#callers = listeners.filter(({ waitMs }) => waitMs !== undefined);
    this.#readers = listeners.filter(({ source }) => source?.mask !== undefined);
    this.#baseFolder = baseFolder;
  }

  onFilter(unit: Unit, filter: Filter): void {
    for (const key of new Set(filter.flat().map(({ property }) => property))) {
      if (this.#promoted?.has(key) !== false) continue;
      const message = `Nothing promotes ${key}, so the filter's test of it is never true. ${this.#remedy(key)}`;
      unit.add({ code: "filter.never-promoted", kind: "warning", message, symbol: key, ...unit.placeOf("filter") });
    }
  }

  onSendPort(unit: Unit, port: SendPort): void {
    this.onFilter(unit, port.filter);
    const by = port.ordering?.by;
    if (by !== undefined && this.#promoted?.has(by) === false && !systemKeys.includes(by)) {
      const message = `Nothing promotes ${by}, so all its messages wait in one line. ${this.#remedy(by)}`;
      unit.report("warning", "order.never-promoted", message, "ordered", "by");
    }
    if (port.twoWay) this.#onRetries(unit, port);
    this.#onFolder(unit, port);
  }

  /** For a send port that is in no group, and that no orchestration names. */
  onUnbound(unit: Unit, { filter }: SendPort): void {
    const message =
      "No message reaches it. Give it a `filter`, put it in a group, or bind an orchestration's port to it.";
    if (filter.length === 0) unit.report("warning", "port.never-used", message);
  }

  #remedy(key: string): string {
    if (this.#declared.has(key))
      return "Give a receive location a pipeline that reads the message, such as `pipeline: XMLReceive`.";
    if (systemKeys.includes(key)) return "It is only written to the context; a pipeline component can promote it.";
    if (!this.#remedies.has(key)) {
      const known = [...this.#promoted!, ...this.#declared];
      const meant = known.find((other) => splitPropertyKey(other).name === key) ?? nearest(key, known);
      this.#remedies.set(key, meant ? `Did you mean ${meant}?` : "Promote it under `messages`, or in a schema.");
    }
    return this.#remedies.get(key)!;
  }

  #onRetries(unit: Unit, { primary, backup, filter }: SendPort): void {
    const retriesMs = [primary, backup].reduce(
      (sum, transport) => sum + (transport ? transport.retry.count * transport.retry.intervalMs : 0),
      0,
    );
    const caller = this.#callers.find((listener) => listener.waitMs! <= retriesMs && mayMatch(filter, listener));
    if (caller === undefined) return;
    const message =
      `Its retries take ${retriesMs / 1000} s, but a caller of receive location "${caller.location.name}" waits ` +
      `${caller.waitMs! / 1000} s and would get a time-out instead of the fault. Shorten \`retry\`, or set its count to 0.`;
    unit.report("warning", "port.retries-outlast-caller", message, "retry");
  }

  #onFolder(unit: Unit, { filter }: SendPort): void {
    const place = folderOf(unit.setting, this.#baseFolder);
    if (place === undefined) return;
    const mask = (textOf(unit.setting, "fileName") ?? "*.xml").replace(/%[^%]+%/g, "*");
    const written = { place, mask };
    const reader = this.#readers.find(
      (listener) => rivalry(written, listener.source!, "") && mayMatch(filter, listener),
    );
    if (reader === undefined) return;
    const message = `It writes where receive location "${reader.location.name}" reads, so a message may go round for ever. Use another folder, or test BTS.ReceivePortName in the filter.`;
    unit.report("warning", "port.feeds-itself", message, "folder");
  }
}

/** Whether a filter can take a message from a location, as far as the receive port's name tells. */
function mayMatch(filter: Filter, { port }: Listener): boolean {
  const excludes = ({ property, operator, value }: Test): boolean => {
    const isSame = String(value).toLowerCase() === port.toLowerCase();
    return property === "BTS.ReceivePortName" && operator === (isSame ? "!=" : "==");
  };
  return filter.some((group) => !group.some(excludes));
}
