import { groupBy, type ActivityEvent } from "../../base/index.ts";
import type { Message } from "../../messages/index.ts";
import type { Designed, Env, Notes, VariableName, Watcher } from "../../orchestrations/index.ts";
import { byName } from "../model.ts";
import { PayloadReader, type Payload } from "./payload.ts";
import { identifies, type Point } from "./point.ts";
import { eventsAt, identityAt, type Passage } from "./reports.ts";

interface Watched {
  readonly point: Point;
  readonly service: string;
  readonly reader: PayloadReader;
  /** Some shape of the orchestration names the activity's id or token. */
  readonly isIdentified: boolean;
}

/** What an instance reports when it ends. */
export function endsOf(notes: Notes): ActivityEvent[] {
  return Object.entries(notes).map(([activity, id]) => ({ activity, id, end: true }));
}

/** Feeds activities from the shapes that an instance passes. Its notes hold the id under which it reports to each. */
export class ShapeTracker implements Watcher {
  readonly #byShape: Map<string, Watched[]>;
  readonly #variables: Map<string, VariableName[]>;

  constructor(points: readonly Point[], variables: readonly VariableName[]) {
    const watched = points.flatMap((point) => {
      const { site, activity } = point;
      if (!("shape" in site)) return [];
      const isIdentified = points.some((other) => other.activity === activity && other.mappings.some(identifies));
      const key = `${site.orchestration}/${site.shape}`;
      return { key, point, service: site.orchestration, reader: new PayloadReader([point]), isIdentified };
    });
    this.#byShape = groupBy(watched, ({ key }) => key);
    this.#variables = groupBy(variables, ({ name }) => name);
  }

  passed(shape: Designed, env: Env, notes: () => Notes): void {
    for (const watched of this.#byShape.get(shape.id) ?? []) {
      const { point, isIdentified } = watched;
      const { activity } = point;
      const passage = this.#passageOf(shape, watched, env);
      const identity = identityAt(point, passage);
      const before = notes()[activity];
      const id = (notes()[activity] = identity?.id ?? before ?? env.instanceId);
      const events: ActivityEvent[] = (env.run.activities ??= []);
      if (before !== undefined && before !== id) {
        // What it reported before it knew its id belongs to this instance. Any other id is that of the last round of a loop.
        if (before === env.instanceId) events.push({ activity, id, continuation: before });
        events.push({ activity, id: before, end: true });
      }
      events.push(...eventsAt(point, passage, { id, begin: identity ? !identity.isToken : !isIdentified }));
    }
  }

  ended({ run }: Env, notes: Notes): void {
    (run.activities ??= []).push(...endsOf(notes));
  }

  #passageOf({ messages }: Designed, { service, reader }: Watched, { values, instanceId, now, run }: Env): Passage {
    const held = (indexes: readonly number[]): Message | undefined =>
      indexes.map((index) => values[index] as Message | null | undefined).find((value) => value?.parts) ?? undefined;
    const read = new Map<object, Payload>();
    return {
      service,
      instanceId,
      startedAt: now,
      endedAt: now,
      message: held(messages),
      payload: ({ path, message: name = "", part: partName = "" }) => {
        // Orchestrations that call each other may each have a message of this name.
        const named = (this.#variables.get(name) ?? []).map(({ index }) => index);
        const { parts = [] } =
          held([...named.filter((index) => messages.includes(index)), ...named, ...messages]) ?? {};
        const part = byName(parts, partName) ?? parts[0];
        if (part && !read.has(part)) read.set(part, reader.readAtHand(part, run.limits));
        return part && read.get(part)![path];
      },
    };
  }
}
