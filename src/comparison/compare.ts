import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join, posix } from "node:path";
import { defaultLimits, WaybillError } from "../base/index.ts";
import { filesIn } from "./files.ts";
import { groupsOf, pairByContent, pairByName, type Pair, type Paired, type Sketch } from "./pairing.ts";
import type { Subject } from "./replay.ts";
import { Tally, type Report } from "./report.ts";
import { maskPattern, type RuleOptions } from "./rules.ts";
import type { Sandboxed } from "./sandbox.ts";
import { Threads, type Failure } from "./threads.ts";

export interface Comparison extends RuleOptions {
  /** What makes outputs of the inputs. Without it, they are outputs already. */
  readonly through?: Subject | Sandboxed | undefined;
  readonly inputs: string;
  /** The folder of BizTalk's outputs. */
  readonly expected: string;
  /** Without it, by name where names agree, and otherwise by content. */
  readonly pair?: "name" | "content" | undefined;
  /** An empty folder in which the outputs stay. */
  readonly keep?: string | undefined;
  readonly jobs?: number | undefined;
  /** For one file. */
  readonly timeoutMs?: number | undefined;
  /** Is told of each stage, and gives what to call for each file. */
  readonly onStage?: (name: string, files: number) => () => void;
}

/** Replays an archive's inputs, and compares what comes out with its outputs. Only the names of files stay in memory. */
export async function compare(comparison: Comparison): Promise<Report> {
  const { through, keep, ignore, mask, ignoreIds, ignoreTimes, exact } = comparison;
  const { jobs = availableParallelism(), timeoutMs = defaultLimits.userCodeMs } = comparison;
  const rules = { ignore, mask, ignoreIds, ignoreTimes, exact };
  mask?.forEach(maskPattern);
  if (keep !== undefined && existsSync(keep) && readdirSync(keep).length > 0)
    throw new WaybillError("usage.not-empty", { message: "--keep needs an empty folder.", file: keep, blame: "usage" });
  const scratch = await mkdtemp(join(tmpdir(), "waybill-compare-"));
  const subject = through && !("application" in through) ? through : undefined;
  const threads = new Threads({ rules, subject, scratch }, jobs, timeoutMs);
  try {
    return await new Run(comparison, threads).report(keep ?? join(scratch, "outputs"));
  } finally {
    await threads.close();
    // Removing them all at once, as the other `rm` does, takes memory for each file.
    rmSync(scratch, { recursive: true, force: true });
  }
}

class Run {
  readonly #comparison: Comparison;
  readonly #threads: Threads;
  readonly #tally = new Tally();

  constructor(comparison: Comparison, threads: Threads) {
    this.#comparison = comparison;
    this.#threads = threads;
  }

  async report(workFolder: string): Promise<Report> {
    const { inputs, expected } = this.#comparison;
    const [given, archived] = [filesIn(inputs), filesIn(expected)];
    if (given.length + archived.length === 0)
      throw new WaybillError("compare.nothing", {
        message: "Both folders are empty, so nothing is proved.",
        file: inputs,
      });
    const outputs = await this.#replay(given, workFolder);
    const paired = await this.#pair(archived, outputs === inputs ? given : filesIn(outputs), outputs);
    for (const file of paired.expected)
      this.#tally.add("missing", [{ cause: "no output", path: topFolderOf(file) }], file);
    for (const file of paired.actual)
      this.#tally.add("extra", [{ cause: "not in the archive", path: topFolderOf(file) }], file);

    const advance = this.#stage("Comparing", paired.pairs.length);
    const filesOf = ([one, other]: Pair): [string, string] => [join(expected, one), join(outputs, other)];
    await this.#threads.each(paired.pairs, "compare", filesOf, (pair, outcome) => {
      if ("failure" in outcome) this.#fail(pair[0], outcome.failure);
      else this.#tally.add(outcome.value.length > 0 ? "different" : "same", outcome.value, ...pair);
      advance();
    });
    return this.#tally.report;
  }

  /** Gives the folder of the outputs. */
  async #replay(files: readonly string[], folder: string): Promise<string> {
    const { through, inputs } = this.#comparison;
    if (!through) return inputs;
    mkdirSync(folder, { recursive: true });
    if ("application" in through) {
      const { replayInSandbox } = await import("./sandbox.ts");
      await replayInSandbox(through, { folder: inputs, files }, folder, {
        advance: this.#stage("Replaying", files.length),
        unfinished: ({ status, service, code, reason, id }) => {
          if (status === "suspended") this.#fail(id, { code: `${service}: ${code}`, message: reason ?? "" });
        },
      });
      mkdirSync(join(folder, "out"), { recursive: true });
      return join(folder, "out");
    }

    let jobs = files;
    // Several are asked, so that they all compile it at once.
    await this.#threads.each(
      [through, ...files.slice(1, this.#threads.count)],
      "takesFolders",
      (): [] => [],
      (_, outcome) => {
        if ("failure" in outcome) throw new WaybillError(outcome.failure.code, outcome.failure);
        if (outcome.value) jobs = [...new Set(files.map((file) => posix.dirname(file)))];
      },
    );
    const advance = this.#stage("Replaying", jobs.length);
    const filesOf = (job: string): [string, string] => [join(inputs, job), join(folder, job === "." ? "result" : job)];
    await this.#threads.each(jobs, "replay", filesOf, (job, outcome) => {
      if ("failure" in outcome) this.#fail(job, outcome.failure);
      advance();
    });
    return folder;
  }

  async #pair(expected: string[], actual: string[], outputs: string): Promise<Paired> {
    const { pair } = this.#comparison;
    const named = pair === "content" ? { pairs: [], expected, actual } : pairByName(expected, actual);
    if (pair === "name" || named.expected.length === 0 || named.actual.length === 0) return named;

    const advance = this.#stage("Pairing", named.expected.length + named.actual.length);
    const sketchesOf = async (files: readonly string[], folder: string): Promise<Map<string, Sketch>> => {
      const sketches = new Map<string, Sketch>();
      await this.#threads.each(
        files,
        "sketch",
        (file): [string] => [join(folder, file)],
        (file, outcome) => {
          if ("failure" in outcome) this.#fail(file, outcome.failure);
          else sketches.set(file, outcome.value);
          advance();
        },
      );
      return sketches;
    };
    const own = await sketchesOf(named.expected, this.#comparison.expected);
    const others = await sketchesOf(named.actual, outputs);
    const among = (files: readonly string[], all: ReadonlyMap<string, Sketch>): Map<string, Sketch> =>
      new Map(files.filter((file) => all.has(file)).map((file) => [file, all.get(file)!]));
    const found = groupsOf(named).map((group) =>
      pairByContent(among(group.expected, own), among(group.actual, others)),
    );
    return {
      pairs: [named, ...found].flatMap(({ pairs }) => pairs),
      expected: found.flatMap((each) => each.expected),
      actual: found.flatMap((each) => each.actual),
    };
  }

  #fail(file: string, { code, message }: Failure): void {
    this.#tally.add("failed", [{ cause: "failed", path: code, actual: message }], file);
  }

  #stage(name: string, files: number): () => void {
    return this.#comparison.onStage?.(name, files) ?? (() => {});
  }
}

function topFolderOf(file: string): string {
  return file.slice(0, file.indexOf("/") + 1);
}
