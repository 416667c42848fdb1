import type { Agenda } from "./agenda.ts";
import { type Assertion, type Fact, type Inlet, isLive, type Match, type Tuple, tupleOf } from "./facts.ts";
import { type Join, type Memory, type Node, probed } from "./nodes.ts";

/** What a memory holds in one run. */
interface Contents {
  readonly buckets: Map<unknown, Bucket>;
  /** The joins that it is a side of. It hears of one only once the left side has held something. */
  readonly sides: { readonly join: Join; readonly isLeft: boolean; readonly opposite: Contents }[];
  isLinked: boolean;
}

/** The matches of one memory that have one key. */
interface Bucket {
  readonly matches: Match[];
  /** The buckets with that key on the other side of each join, so that a match need not look for them. */
  partners: Partner | undefined;
}

interface Partner {
  readonly join: Join;
  readonly isLeft: boolean;
  readonly matches: Match[];
  readonly next: Partner | undefined;
}

interface Pair {
  readonly output: Node;
  readonly match: Match;
  readonly next: Pair | undefined;
}

/** Passes facts through the network, and puts the rules that they satisfy on the agenda. */
export class Matcher {
  readonly #agenda: Agenda;
  #contents: Map<Memory, Contents> | undefined;
  /** Set while something wants to know of the facts that are asserted or updated. */
  tested: Fact[] | undefined = undefined;

  constructor(agenda: Agenda) {
    this.#agenda = agenda;
  }

  /** A new fact, or one that has been renewed. Unless `wholly`, only for the rules that use it in their conditions. */
  admit(fact: Fact, wholly: boolean): void {
    this.tested?.push(fact);
    for (const inlet of fact.factClass.inlets) {
      if (wholly && inlet.held.isUsed) this.enter(inlet.held, matchOf(fact, inlet, fact.held));
      if (!inlet.tested.isUsed) continue;
      const match = matchOf(fact, inlet, fact.tested);
      if (inlet.joinReads.length > 0) readAhead(inlet, match.facts);
      this.enter(inlet.tested, match);
    }
  }

  /** Its matches are dropped where they are next met. */
  retract(fact: Fact): void {
    fact.tested.isLive = fact.held.isLive = false;
  }

  enter({ productions, hashed, ranges, plain, memories }: Node, match: Match): void {
    const { facts } = match;
    if (productions) for (const production of productions) this.#agenda.add(production, match);
    if (hashed) for (const tests of hashed) this.#enterAll(tests.next.get(probed(tests, facts)), match);
    if (ranges) for (const tests of ranges) this.#enterAll(tests.next.find(probed(tests, facts)), match);
    if (plain) for (const test of plain) if (probed(test, facts)) this.enter(test.next, match);
    if (memories) for (const memory of memories) this.#store(memory, match);
  }

  #enterAll(nodes: readonly Node[] | undefined, match: Match): void {
    if (nodes) for (const node of nodes) this.enter(node, match);
  }

  #store(memory: Memory, match: Match): void {
    const contents = this.#contentsOf(memory);
    if (!contents.isLinked) this.#link(memory, contents);
    const key = probed(memory, match.facts);
    let bucket = contents.buckets.get(key);
    if (bucket) bucket.matches.push(match);
    else bucket = newBucket(contents, key, match);

    // All pairs are made before any is passed on, as that may add to the other side, which then makes its own pairs.
    let pairs: Pair | undefined;
    for (let partner = bucket.partners; partner; partner = partner.next) {
      const { join, isLeft, matches } = partner;
      let kept = 0;
      for (const other of matches) {
        if (!isLive(other)) continue;
        matches[kept++] = other;
        const pair = isLeft ? extended(other, match, join) : extended(match, other, join);
        pairs = { output: join.output, match: pair, next: pairs };
      }
      if (kept < matches.length) matches.length = kept;
    }
    for (; pairs; pairs = pairs.next) this.enter(pairs.output, pairs.match);
  }

  #link({ joins }: Memory, left: Contents): void {
    left.isLinked = true;
    for (const join of joins) {
      const right = this.#contentsOf(join.right);
      left.sides.push({ join, isLeft: true, opposite: right });
      right.sides.push({ join, isLeft: false, opposite: left });
    }
  }

  #contentsOf(memory: Memory): Contents {
    const all = (this.#contents ??= new Map<Memory, Contents>());
    let contents = all.get(memory);
    if (!contents) all.set(memory, (contents = { buckets: new Map(), sides: [], isLinked: false }));
    return contents;
  }
}

function newBucket({ buckets, sides }: Contents, key: unknown, first: Match): Bucket {
  const bucket: Bucket = { matches: [first], partners: undefined };
  buckets.set(key, bucket);
  for (const { join, isLeft, opposite } of sides) {
    const other = opposite.buckets.get(key);
    if (!other) continue;
    bucket.partners = { join, isLeft: !isLeft, matches: other.matches, next: bucket.partners };
    other.partners = { join, isLeft, matches: bucket.matches, next: other.partners };
  }
  return bucket;
}

function matchOf(fact: Fact, inlet: Inlet, assertion: Assertion): Match {
  return { facts: tupleOf(fact, inlet), assertion, rest: undefined };
}

function extended(left: Match, right: Match, { place }: Join): Match {
  // oxlint-disable-next-line unicorn/no-new-array -- the holes are meant
  const facts = new Array<Fact>(Math.max(left.facts.length, place + 1));
  for (let index = 0; index < left.facts.length; index++) facts[index] = left.facts[index]!;
  facts[place] = right.facts[place]!;
  return { facts, assertion: right.assertion, rest: left };
}

function readAhead({ joinReads }: Inlet, facts: Tuple): void {
  for (const read of joinReads) {
    try {
      read(facts);
    } catch {
      // No test may ever need it. One that does reads it again, and fails then.
    }
  }
}
