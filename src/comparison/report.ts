import type { Difference } from "./differences.ts";

export interface Example extends Omit<Difference, "cause"> {
  /** The file of the archive, or the input that failed, or the output that the archive lacks. */
  readonly file: string;
  /** The output that it was paired with. */
  readonly output?: string | undefined;
}

export interface Cause {
  readonly cause: string;
  /** Without positions. For a failure, its code. */
  readonly path: string;
  files: number;
  places: number;
  readonly examples: Example[];
}

export interface Report {
  readonly same: number;
  readonly different: number;
  /** Files of the archive that no output stands for. */
  readonly missing: number;
  /** Outputs that stand for no file of the archive. */
  readonly extra: number;
  /** Inputs that could not be replayed, and files that could not be read. */
  readonly failed: number;
  /** Those in the most files come first. */
  readonly causes: readonly Cause[];
}

type Verdict = Exclude<keyof Report, "causes">;

const mostExamples = 3;
// Where keys of JSON are ids, each file has paths of its own.
const mostCauses = 1_000;

/** Counts differences as they come, and keeps only a few of each cause. */
export class Tally {
  readonly #counts = { same: 0, different: 0, missing: 0, extra: 0, failed: 0 };
  readonly #causes = new Map<string, Cause>();

  add(verdict: Verdict, differences: readonly Difference[], file: string, output?: string): void {
    this.#counts[verdict]++;
    const seen = new Set<Cause>();
    for (const { cause, ...details } of differences) {
      const group = this.#causeOf(cause, details.path.replace(/\[\d+\]/g, ""));
      group.places++;
      if (seen.has(group)) continue;
      seen.add(group);
      group.files++;
      group.examples.push({ file, output, ...details });
      // Files finish in any order, and the report must not depend on that.
      group.examples.sort((a, b) => (a.file < b.file ? -1 : 1)).splice(mostExamples);
    }
  }

  get report(): Report {
    const inOrder = (a: Cause, b: Cause): number => b.files - a.files || (a.path + a.cause < b.path + b.cause ? -1 : 1);
    return { ...this.#counts, causes: [...this.#causes.values()].sort(inOrder) };
  }

  #causeOf(cause: string, wanted: string): Cause {
    const path = this.#causes.size < mostCauses || this.#causes.has(`${cause} ${wanted}`) ? wanted : "(other paths)";
    const key = `${cause} ${path}`;
    if (!this.#causes.has(key)) this.#causes.set(key, { cause, path, files: 0, places: 0, examples: [] });
    return this.#causes.get(key)!;
  }
}
