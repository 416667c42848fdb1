// What the threads of a comparison do. Files cross by their paths.
import { differencesBetween, excerpts, type Difference } from "./differences.ts";
import { readWhole } from "./files.ts";
import { Outliner } from "./outline.ts";
import { sketchOf, type Sketch } from "./pairing.ts";
import type { Replayer, Subject } from "./replay.ts";
import type { RuleOptions } from "./rules.ts";

export interface Setup {
  readonly rules: RuleOptions;
  readonly subject: Subject | undefined;
  readonly scratch: string;
}

export class Tasks {
  readonly #setup: Setup;
  readonly #outliner: Outliner;
  #replayer: Promise<Replayer> | undefined;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#outliner = new Outliner(setup.rules);
  }

  async takesFolders(): Promise<boolean> {
    return (await this.#open()).takesFolders;
  }

  async replay(input: string, output: string): Promise<void> {
    await (await this.#open()).replay(input, output);
  }

  sketch(file: string): Sketch {
    return sketchOf(this.#outliner.read(readWhole(file)).root);
  }

  compare(expectedFile: string, actualFile: string): Difference[] {
    const [one, other] = [readWhole(expectedFile), readWhole(actualFile)];
    if (one.equals(other)) return [];
    const found = differencesBetween(this.#outliner.read(one), this.#outliner.read(other));
    if (found.length > 0 || !this.#setup.rules.exact) return found;
    const [expected, actual] = excerpts(one.toString(), other.toString());
    return [{ cause: "bytes", path: "/", expected, actual }];
  }

  #open(): Promise<Replayer> {
    const { subject, scratch } = this.#setup;
    return (this.#replayer ??= import("./replay.ts").then(({ openReplayer }) => openReplayer(subject!, scratch)));
  }
}
