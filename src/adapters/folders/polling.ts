import { backoffMs, codeOf, describeError, MiB, sleep, WaybillError } from "../../base/index.ts";
import { inlineBodyBytes, tooLarge } from "../../messages/index.ts";
import type { ReceiveServices } from "../adapter.ts";
import { ownerOf, parseClaim } from "./claims.ts";
import { ownFilePrefix } from "./file-names.ts";
import type { FileFacts, Folder } from "./folder.ts";
import { Notices } from "./notices.ts";
import { Settling, type Sighting } from "./settling.ts";
import { Taker, type TakingRules } from "./taking.ts";

export interface PollingRules extends TakingRules {
  wants(name: string): boolean;
  readonly pollEveryMs: number;
  readonly settleMs: number | undefined;
  readonly takeReadOnly: boolean;
  readonly maxBytes?: number | undefined;
}

const batchFiles = 128;
const batchBytes = 8 * MiB;
const batchesAtOnce = 4;
/** Looking for writers is costly, so one look serves this many files. */
const filesPerLook = 2_048;
const shortestRestMs = 20;
const lookAgainMs = 500;
const abandonedAfterMs = 60_000;

/** Takes a folder's files until the location stops. It rejects if the folder cannot be listed. */
export class FolderPoller {
  readonly #folder: Folder;
  readonly #services: ReceiveServices;
  readonly #rules: PollingRules;
  readonly #owner: string;
  readonly #notices: Notices;
  readonly #settling: Settling;
  readonly #taker: Taker;
  readonly #storing = new Set<Promise<void>>();
  #failures = 0;
  #wake = new AbortController();

  constructor(folder: Folder, services: ReceiveServices, rules: PollingRules) {
    this.#folder = folder;
    this.#services = services;
    this.#rules = rules;
    this.#owner = ownerOf(services.name);
    this.#notices = new Notices(services.log);
    this.#settling = new Settling(rules.settleMs);
    this.#taker = new Taker(folder, services, rules, this.#notices, this.#owner);
  }

  async run(): Promise<void> {
    const { clock, signal } = this.#services;
    const wake = (): void => this.#wake.abort();
    signal.addEventListener("abort", wake);
    try {
      while (!signal.aborted) {
        this.#wake = new AbortController();
        const unwatch = this.#folder.watch?.((name) => this.#isWanted(name), wake);
        try {
          if (this.#failures > 0) await Promise.all(this.#storing);
          const startedAt = clock.now();
          const sightings = await this.#scan();
          // However often a large folder changes, scanning it takes at most a third of the time.
          const restUntil = clock.now() + Math.max(shortestRestMs, 2 * (clock.now() - startedAt));
          const dueAt = await this.#take(sightings);
          await sleep(clock, Math.max(0, restUntil - clock.now()), signal);
          if (this.#failures > 0) await sleep(clock, backoffMs(this.#failures, 100, 5_000), signal);
          else await sleep(clock, Math.max(0, dueAt - clock.now()), this.#wake.signal);
        } finally {
          unwatch?.();
        }
      }
    } finally {
      signal.removeEventListener("abort", wake);
      await Promise.all(this.#storing);
    }
  }

  #isWanted(name: string): boolean {
    return this.#rules.wants(name) && !name.startsWith(ownFilePrefix) && !/\.BTS-WIP$/i.test(name);
  }

  async #scan(): Promise<Sighting[]> {
    const names = await this.#folder.list();
    this.#notices.keepOnly(names);
    this.#taker.kept?.keepOnly(names);
    this.#services.polled();
    const candidates = names.filter((name) => {
      if (this.#taker.held.has(name)) return false;
      const claim = parseClaim(name);
      return claim?.owner === this.#owner || this.#isWanted(claim?.original ?? name);
    });
    const files: FileFacts[] = [];
    for (let at = 0; at < candidates.length && !this.#services.signal.aborted; at += batchFiles) {
      const found = await Promise.all(candidates.slice(at, at + batchFiles).map((name) => this.#inspect(name)));
      files.push(...found.filter((file) => file !== undefined));
    }
    return this.#settling.see(files, this.#services.clock.now());
  }

  /** The file's facts, or nothing and a warning if it cannot be taken as it is. */
  async #inspect(name: string): Promise<FileFacts | undefined> {
    const { limits } = this.#services;
    try {
      const file = await (this.#folder.glance?.(name) ?? this.#folder.inspect(name));
      if (!file || this.#taker.kept?.has(file)) return undefined;
      if (file.size > (this.#rules.maxBytes ?? Infinity)) throw overSize(this.#folder.pathOf(name), file.size);
      if (file.size > limits.bodyBytes) {
        throw tooLarge("bodyBytes", limits.bodyBytes).at({ file: this.#folder.pathOf(name) });
      }
      if (file.readOnly && !this.#rules.takeReadOnly && !parseClaim(name)) throw readOnly(this.#folder.pathOf(name));
      return file;
    } catch (error) {
      if (this.#folder.isOutage?.(error)) throw error;
      this.#notices.warn(name, this.#folder.explain(name, error) ?? error);
      return undefined;
    }
  }

  /** Takes the files that are ready, and returns when to scan again if nothing changes. */
  async #take(sightings: readonly Sighting[]): Promise<number> {
    const { clock, ordered } = this.#services;
    const now = clock.now();
    let dueAt = now + this.#rules.pollEveryMs;
    let ripe: FileFacts[] = [];
    for (const { file, ripeAt } of sightings) {
      const claim = parseClaim(file.name);
      if (claim && claim.owner !== this.#owner) {
        if (now > ripeAt + abandonedAfterMs) this.#notices.warn(file.name, abandoned(this.#folder.pathOf(file.name)));
      } else if (ripeAt <= now) ripe.push(file);
      else {
        dueAt = Math.min(dueAt, ripeAt);
        if (ordered) break;
      }
    }
    if (this.#failures > 0) {
      // While messages cannot be stored, only files that are claimed already are tried: the rest keep their names.
      const isOurs = (file: FileFacts): boolean => parseClaim(file.name)?.owner === this.#owner;
      if (sightings.some(({ file }) => isOurs(file))) ripe = ripe.filter(isOurs);
      else this.#failures = 0;
    }
    for (let at = 0; at < ripe.length; at += filesPerLook) {
      if (this.#mustPause()) return Math.min(dueAt, clock.now() + lookAgainMs);
      const files = ripe.slice(at, at + filesPerLook);
      const open = await this.#folder.beingWritten?.(files);
      const stalled = await this.#takeAll(files.filter(({ name }) => !open?.has(name)));
      if (stalled || open?.size) dueAt = Math.min(dueAt, clock.now() + lookAgainMs);
      if (stalled) return dueAt;
    }
    return dueAt;
  }

  #mustPause(): boolean {
    return this.#services.signal.aborted || this.#services.pressure() !== undefined;
  }

  /** Returns whether it had to stop short. */
  async #takeAll(files: readonly FileFacts[]): Promise<boolean> {
    const failuresBefore = this.#failures;
    for (const group of batchesOf(files)) {
      while (this.#storing.size >= batchesAtOnce) await Promise.race(this.#storing);
      if (this.#mustPause() || this.#failures > failuresBefore) return true;
      const { batch, stalled } = await this.#taker.hold(group);
      const storing: Promise<void> = this.#taker
        .store(batch)
        .catch((error: unknown) => this.#notStored(error))
        .finally(() => this.#storing.delete(storing));
      this.#storing.add(storing);
      if (this.#services.ordered || failuresBefore > 0) await storing;
      if (stalled) return true;
    }
    if (this.#failures > failuresBefore) return true;
    if (failuresBefore > 0 && files.length > 0) this.#resume();
    return false;
  }

  #resume(): void {
    this.#failures = 0;
    this.#wake.abort();
  }

  #notStored(error: unknown): void {
    if (this.#failures++ === 0 && !this.#services.signal.aborted) {
      const text = `Files in ${this.#folder.pathOf("")} could not be stored, and stay there until they can.`;
      this.#services.log.warn({ code: codeOf(error) }, `${text} ${describeError(error)}`);
    }
    this.#wake.abort();
  }
}

function* batchesOf(files: readonly FileFacts[]): Generator<FileFacts[]> {
  let batch: FileFacts[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    // A body that goes to the spool ends its batch, so that few are copied at once.
    bytes += file.size > inlineBodyBytes ? batchBytes : file.size;
    if (batch.length < batchFiles && bytes < batchBytes) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function readOnly(file: string): WaybillError {
  return new WaybillError("file.read-only", {
    file,
    message: "The file is read-only, so it is left where it is.",
    hint: "Make it writable, or set takeReadOnly: true.",
  });
}

function overSize(file: string, size: number): WaybillError {
  return new WaybillError("file.too-large", {
    file,
    message: `The file has ${size.toLocaleString("en-US")} bytes, which is over maxFileSize, so it is left where it is.`,
    hint: "Raise maxFileSize, or ask its sender for smaller files.",
  });
}

function abandoned(file: string): WaybillError {
  return new WaybillError("file.abandoned-claim", {
    file,
    message: "A receive location with another name began to take this file and has not finished.",
    hint: "Start that location. If it is gone, look for the message in tracking, then delete the file or give it its name back.",
  });
}
