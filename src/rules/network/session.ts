import { WaybillError } from "../../base/index.ts";
import { defaultMaxLoopDepth, type PolicyDefinition, titleOf } from "../model.ts";
import { type Activation, Agenda } from "./agenda.ts";
import type { Assertion } from "./facts.ts";
import { LaterFirings } from "./later-firings.ts";
import { Matcher } from "./matcher.ts";
import type { Controls, Node } from "./nodes.ts";
import { type Classes, WorkingMemory } from "./working-memory.ts";

export interface Network {
  readonly definition: PolicyDefinition;
  readonly classes: Classes;
  /** Where the rules that use no fact at all begin. */
  readonly start: Node;
}

/** Is told of each rule before it fires. What it returns is told of each change that the rule makes. */
export type Observer = (activation: Activation) => Controls["noteChange"];

/** How many firings of a run can be described. */
export const mostDescribed = 1_000;

// A long loop is told from its last turns.
const turnsLookedAt = 1_000;

/** One run of a policy: its working memory and its agenda. */
export class Session implements Controls {
  readonly memory: WorkingMemory;
  readonly firstFired: Activation[] = [];
  laterFired: LaterFirings | undefined = undefined;
  noteChange: Controls["noteChange"] = undefined;
  readonly #definition: PolicyDefinition;
  readonly #agenda = new Agenda();
  readonly #observer: Observer | undefined;
  #changes: ((memory: WorkingMemory) => void)[] | undefined = undefined;
  #isHalted = false;
  #clearsAgenda = false;
  /** For each group, by the ids of the facts: the assertions for which one of its rules has fired. */
  #served: Map<string, Assertion[]> | undefined = undefined;

  constructor({ definition, classes, start }: Network, observer?: Observer) {
    const matcher = new Matcher(this.#agenda);
    this.memory = new WorkingMemory(classes, matcher);
    this.#definition = definition;
    this.#observer = observer;
    if (start.isUsed) matcher.enter(start, { facts: [], assertion: { isLive: true }, rest: undefined });
  }

  /** How many activations a halt has left on the agenda. */
  get waiting(): number {
    return this.#agenda.size;
  }

  /** Fires rules until none is left or one halts. Called again, it goes on. */
  run(): void {
    const agenda = this.#agenda;
    this.memory.search();
    const { maxLoopDepth } = this.#definition;
    // Rules that each assert several facts would use up the memory long before any one chain grew deep.
    let chainedLeft = Math.max(maxLoopDepth, defaultMaxLoopDepth) * Math.max(this.memory.count, 1);
    this.#isHalted = false;
    for (let next = agenda.take(); next; next = this.#isHalted ? undefined : agenda.take()) {
      if (next.production.rule.group !== undefined && this.#isServed(next)) continue;
      if (next.depth > maxLoopDepth || (next.cause && --chainedLeft < 0)) throw this.#loop(next);
      this.#fire(next);
    }
    agenda.cause = undefined;
  }

  later(change: (memory: WorkingMemory) => void): void {
    (this.#changes ??= []).push(change);
  }

  halt(clearsAgenda: boolean): void {
    this.#isHalted = true;
    if (clearsAgenda) this.#clearsAgenda = true;
  }

  #fire(activation: Activation): void {
    if (this.firstFired.length < mostDescribed) this.firstFired.push(activation);
    else this.#noteLater(activation);
    this.noteChange = this.#observer?.(activation);
    this.#agenda.cause = activation;
    const { production, match } = activation;
    try {
      for (const act of production.actions) act(match.facts, this);
    } catch (cause) {
      throw production.blame(cause);
    }
    const changes = this.#changes;
    this.#changes = undefined;
    if (changes) for (const change of changes) change(this.memory);
    this.memory.search();
    if (this.#clearsAgenda) this.#agenda.clear();
    this.#clearsAgenda = false;
  }

  #noteLater(activation: Activation): void {
    (this.laterFired ??= new LaterFirings()).add(activation.production.rule.name);
    if (activation.depth % turnsLookedAt !== 0) return;
    // Each turn of a loop holds the one before it, and so all of them, unless the chain is cut.
    let oldest: Activation | undefined = activation;
    for (let turns = 0; oldest && turns < turnsLookedAt; turns++) oldest = oldest.cause;
    if (oldest && oldest.depth > mostDescribed) oldest.cause = undefined;
  }

  #isServed({ production, match }: Activation): boolean {
    const served = (this.#served ??= new Map<string, Assertion[]>());
    const key = `${production.places.map((place) => match.facts[place]!.id).join()} ${production.rule.group}`;
    if (served.get(key)?.every(({ isLive }) => isLive)) return true;
    const assertions = [];
    for (let part: typeof match | undefined = match; part; part = part.rest) assertions.push(part.assertion);
    served.set(key, assertions);
    return false;
  }

  #loop(last: Activation): WaybillError {
    const names: string[] = [];
    for (let turn: Activation | undefined = last; turn && names.length < turnsLookedAt; turn = turn.cause)
      names.unshift(turn.production.rule.name);
    const repeated = names.filter((name, index) => names.indexOf(name) !== index);
    const rules = [...new Set(repeated.length > 0 ? repeated : names)].map((name) => `"${name}"`).sort();
    return new WaybillError("rules.loop", {
      message: `The policy ${titleOf(this.#definition)} passed its maximum loop depth of ${this.#definition.maxLoopDepth}. The rules in the loop: ${rules.join(", ")}.`,
      hint: "Add a condition that their actions make false, or use update in the place of assert.",
      symbol: last.production.rule.name,
      ...last.production.rule.at,
    });
  }
}
