import type { z } from "zod";
import { checkCondition, isSameName, wholeView } from "../../bam/index.ts";
import { addToGroup } from "../../base/index.ts";
import type { Alert, Condition, Watched } from "../../tracking/index.ts";
import type { Application } from "../application.ts";
import { alertSchema, conditionSchemas } from "../settings/alert-schema.ts";
import { childOf, entriesOf, textOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import { compileSchedule } from "./schedules.ts";
import type { Scope } from "./scope.ts";
import { Unit, unitsOf } from "./unit.ts";

type Written = z.output<typeof alertSchema>;
type Parts = Pick<Application, "receivePorts" | "sendPorts" | "orchestrations" | "bam">;

const kinds = Object.keys(conditionSchemas) as Condition["kind"][];

/** The send ports that alerts notify, which so need no filter. */
export function notifiedPorts(settings: Setting): string[] {
  const notified = unitsOf(settings, "alerts", "Alert").flatMap((unit) => unit.read(alertSchema)?.notify ?? []);
  return notified.concat(subscribersPort(settings) ?? []);
}

function subscribersPort(settings: Setting): string | undefined {
  return textOf(childOf(settings, "alertSubscribers"), "port");
}

function checkSubscribersPort(settings: Setting, { verdicts }: Scope): void {
  const name = subscribersPort(settings);
  const port = unitsOf(settings, "sendPorts", "Send port").find((one) => one.name === name);
  if (name === undefined || port?.flag("dynamic")) return;
  const unit = new Unit("", "`alertSubscribers`", settings);
  const message = `It needs a send port "${name}" with \`dynamic: true\`, as each subscriber has an address of its own.`;
  unit.report("invalid", "alert.notify", message, "alertSubscribers", "port");
  verdicts.admit(unit);
}

export function compileAlerts(settings: Setting, parts: Parts, scope: Scope): Alert[] {
  checkSubscribersPort(settings, scope);
  const compiler = new AlertCompiler(settings, parts, scope);
  return unitsOf(settings, "alerts", "Alert").flatMap((unit) => {
    const alert = compiler.compile(unit);
    return scope.verdicts.admit(unit) && alert ? alert : [];
  });
}

class AlertCompiler {
  readonly #parts: Parts;
  readonly #scope: Scope;
  readonly #sendPorts: readonly string[];
  /** The services that each name stands for. It goes by the settings, so a port's own fault is not reported here again. */
  readonly #places = new Map<string, string[]>();

  constructor(settings: Setting, parts: Parts, scope: Scope) {
    const named = (key: string): [string, Setting][] =>
      [settings, scope.library.referenced].flatMap((all) => [...entriesOf(childOf(all, key))]);
    this.#parts = parts;
    this.#scope = scope;
    this.#sendPorts = named("sendPorts").map(([name]) => name);
    for (const name of this.#sendPorts) this.#addPlace(name, name);
    for (const { orchestration } of parts.orchestrations) this.#addPlace(orchestration.name, orchestration.name);
    for (const [port, setting] of named("receivePorts"))
      for (const location of entriesOf(childOf(setting, "locations")).keys())
        for (const name of [port, location]) this.#addPlace(name, location);
  }

  compile(unit: Unit): Alert | undefined {
    const written = unit.read(alertSchema);
    if (!written) return undefined;
    for (const port of written.notify) this.#checkPort(unit, port);
    if (kinds.filter((kind) => written[kind]).length !== 1) {
      unit.report("invalid", "alert.condition", `It needs exactly one of ${kinds.join(", ")}.`);
      return undefined;
    }
    const notify = [...new Set(written.notify)].map((port) => ({ port }));
    return { name: unit.name, description: written.description, condition: this.#condition(unit, written), notify };
  }

  #addPlace(name: string, service: string): void {
    addToGroup(this.#places, name, service);
  }

  #checkPort(unit: Unit, name: string): void {
    const port = this.#parts.sendPorts.find((one) => one.name === name);
    const refuse = (message: string): void => unit.report("invalid", "alert.notify", message, "notify");
    if (!this.#sendPorts.includes(name)) refuse(`There is no send port "${name}".${suggestion(name, this.#sendPorts)}`);
    else if (port?.twoWay) refuse(`Send port "${name}" is two-way, and nothing would take its replies.`);
    else if (typeof port?.primary.endpoint === "function")
      refuse(`Send port "${name}" is dynamic, so it has no address.`);
  }

  #condition(unit: Unit, { suspended, backlog, silence, noPolls, bam }: Written): Condition {
    const place = (kind: string, name: string | undefined): Watched | undefined =>
      name === undefined ? undefined : this.#watched(unit, kind, name);
    if (suspended) return { ...suspended, kind: "suspended", at: place("suspended", suspended.at) };
    if (backlog)
      return {
        kind: "backlog",
        at: place("backlog", backlog.at),
        atLeast: backlog.atLeast,
        olderThanMs: backlog.olderThan,
      };
    if (noPolls) {
      const at = place("noPolls", noPolls.at);
      if (at && this.#hasNoPoller(at))
        unit.report("invalid", "alert.place", `"${at.name}" does not poll. Use \`silence\`.`, "noPolls", "at");
      return { kind: "noPolls", at, forMs: noPolls.for };
    }
    if (!silence) {
      this.#checkQuestion(unit, bam!);
      return bamCondition(unit, bam!);
    }
    const schedule = compileSchedule(unit, silence.schedule, this.#scope);
    const isDue = (from: number, to: number): boolean =>
      !schedule || (schedule.opensAt(from) === from && schedule.closesAt(from) >= to);
    return { kind: "silence", at: place("silence", silence.at)!, forMs: silence.for, isDue };
  }

  #watched(unit: Unit, kind: string, name: string): Watched {
    const services = this.#places.get(name);
    const message = `There is no port, location or orchestration "${name}".${suggestion(name, [...this.#places.keys()])}`;
    if (!services) unit.report("invalid", "alert.place", message, kind, "at");
    return { name, services: [...new Set(services)] };
  }

  #checkQuestion(unit: Unit, question: NonNullable<Written["bam"]>): void {
    const { view: name, activity } = question;
    const { views = [], activities = [] } = this.#parts.bam?.definitions ?? {};
    const known = [...views, ...activities.map(wholeView)];
    const named = known.filter((one) => isSameName(one.name, name));
    const view = named.find((one) => activity === undefined || isSameName(one.activity, activity));
    if (view) return unit.attempt(["bam"], () => checkCondition(question, view));
    if (named.length > 0) {
      const message = `The view "${name}" has no activity "${activity}". It has ${named.map((one) => one.activity).join(", ")}.`;
      return unit.report("invalid", "alert.view", message, "bam", "activity");
    }
    const hint =
      suggestion(
        name,
        known.map((one) => one.name),
      ) || " It fails unless another defines it.";
    unit.report("warning", "alert.view", `This application has no BAM view "${name}".${hint}`, "bam", "view");
  }

  #hasNoPoller({ name, services }: Watched): boolean {
    const locations = this.#parts.receivePorts
      .flatMap((port) => port.locations)
      .filter((one) => services.includes(one.name));
    if (locations.length === 0) return this.#sendPorts.includes(name);
    return locations.every(({ endpoint }) => !endpoint.polls || endpoint.hasNoSource);
  }
}

function bamCondition(unit: Unit, { above, below, window, ...question }: NonNullable<Written["bam"]>): Condition {
  const limits = [above, below].filter((one) => one !== undefined);
  if (limits.length !== (question.measure === undefined ? 0 : 1) || (window !== undefined && limits.length === 0)) {
    const message = "A `measure` needs one of `above` and `below`. Those, and `window`, need a `measure`.";
    unit.report("invalid", "alert.condition", message, "bam");
  }
  const threshold =
    limits.length === 0 ? undefined : ({ operator: above === undefined ? "<" : ">", value: limits[0]! } as const);
  return { kind: "bam", question: { ...question, windowMs: window }, threshold };
}
