import { unchanged, type FileFacts } from "./folder.ts";

/** Enough where a writer that has the file open would be seen. */
const shortWaitMs = 1_000;
/** For a file that is empty, was seen to grow, or may have a writer that we cannot see. */
const longWaitMs = 5_000;

export interface Sighting {
  readonly file: FileFacts;
  /** When it will have been steady for long enough. */
  readonly ripeAt: number;
}

/** Follows files from scan to scan, to tell when each has stopped changing. */
export class Settling {
  readonly #waitMs: number | undefined;
  #last = new Map<string, Sighting>();

  constructor(waitMs: number | undefined) {
    this.#waitMs = waitMs;
  }

  /** Takes one scan's files, and returns them oldest first, then by name. */
  see(files: readonly FileFacts[], now: number): Sighting[] {
    const sightings = files.map((file) => ({ file, ripeAt: this.#ripeAt(file, now) }));
    this.#last = new Map(sightings.map((sighting) => [sighting.file.name, sighting]));
    return sightings.sort(({ file: a }, { file: b }) => a.modifiedAt - b.modifiedAt || (a.name < b.name ? -1 : 1));
  }

  #ripeAt(file: FileFacts, now: number): number {
    const last = this.#last.get(file.name);
    if (last && unchanged(last.file, file)) return last.ripeAt;
    const grew = last !== undefined && last.file.size > 0 && last.file.identity === file.identity;
    const doubtful = grew || file.size === 0 || file.quietSince === undefined;
    return Math.min(now, file.quietSince ?? now) + (this.#waitMs ?? (doubtful ? longWaitMs : shortWaitMs));
  }
}
