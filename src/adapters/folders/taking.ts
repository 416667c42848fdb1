import { backoffMs, hasCode, sleep, WaybillError } from "../../base/index.ts";
import { Context, promoteOrWrite, type Body, type Spool } from "../../messages/index.ts";
import type { Receipt, ReceiveServices, Submission } from "../adapter.ts";
import { claimMaker, claimName, parseClaim, receiptOf, unclaimedReceipt, type Claim } from "./claims.ts";
import { unchanged, type FileFacts, type Folder } from "./folder.ts";
import { KeptFiles, type KeepingRules } from "./kept-files.ts";
import type { Notices } from "./notices.ts";

export interface TakingRules {
  readonly emptyFiles: "suspend" | "take";
  /** Files stay where they are, and are not removed. */
  readonly keep?: KeepingRules | undefined;
  /** Stores a message, and rejects if it could not. The default is the location's `submit`. */
  readonly offer?: ((submission: Submission) => Promise<unknown>) | undefined;
}

interface Marked {
  /** The name that the file has now. */
  readonly name: string;
  /** A file that is to be kept has none, nor one that its server will not rename. */
  readonly claim?: Claim;
  readonly receipt: Receipt;
}

/** A file that has been read and claimed. `file` is as it was listed. */
export interface Held extends Marked {
  readonly file: FileFacts;
  readonly body: Body;
  readonly spool: Spool;
  /** Its server removed it as it was read, as mailbox servers do, so no later scan will find it. */
  isOnlyCopy?: boolean;
  intactUntil?: number;
}

/** The steps that take files from a folder: read, claim, store, remove. A crash between any two loses nothing. */
export class Taker {
  /** The files that are being worked on, by name. */
  readonly held = new Set<string>();
  readonly kept: KeptFiles | undefined;
  readonly #folder: Folder;
  readonly #services: ReceiveServices;
  readonly #rules: TakingRules;
  readonly #notices: Notices;
  readonly #newClaim: (original: string) => Claim;

  constructor(folder: Folder, services: ReceiveServices, rules: TakingRules, notices: Notices, owner: string) {
    this.#folder = folder;
    this.#services = services;
    this.#rules = rules;
    this.#notices = notices;
    this.#newClaim = claimMaker(owner);
    this.kept = rules.keep && new KeptFiles(rules.keep, services);
  }

  /** Reads and claims files. `stalled` says that one was left for a reason that may pass, and the rest must wait for it. */
  async hold(files: readonly FileFacts[]): Promise<{ batch: Held[]; stalled: boolean }> {
    const attempts = await Promise.all(files.map((file) => this.#claim(file)));
    const stalledAt = this.#services.ordered ? attempts.findIndex((each) => each === "later" || each === "outage") : -1;
    const claimed = attempts.filter((attempt) => typeof attempt === "object");
    let batch: Held[] = [];
    try {
      // Were a power cut to undo a rename after the commit, the file would be claimed anew and published twice.
      if (claimed.length > 0) await this.#folder.sync();
      const due = stalledAt < 0 ? claimed : attempts.slice(0, stalledAt).filter((each) => typeof each === "object");
      const intact = await Promise.all(due.map((held) => this.#isIntact(held)));
      batch = due.filter((_, index) => intact[index]);
      return { batch, stalled: stalledAt >= 0 || attempts.includes("outage") };
    } finally {
      const kept = new Set(batch);
      for (const held of claimed) if (!kept.has(held)) this.#release(held);
    }
  }

  /** Stores a batch and removes its files. It rejects if any was not stored; those stay claimed, for a later scan. */
  async store(batch: readonly Held[]): Promise<void> {
    if (this.#services.ordered) {
      try {
        for (const held of batch) await this.#storeOne(held);
      } finally {
        for (const held of batch) this.#release(held);
      }
      return;
    }
    const results = await Promise.allSettled(
      batch.map((held) => this.#storeOne(held).finally(() => this.#release(held))),
    );
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  async #claim(file: FileFacts): Promise<Held | "passed" | "later" | "outage"> {
    const spool = this.#services.createSpool();
    try {
      const body = await this.#folder.read(file, spool);
      if (body) {
        const held = { file, body, spool, ...(await this.#mark(file)) };
        this.held.add(held.name);
        return held;
      }
      spool.release();
      return "passed";
    } catch (error) {
      spool.release();
      const isVain = this.#report(file.name, error);
      return isVain ? "passed" : this.#folder.isOutage?.(error) ? "outage" : "later";
    }
  }

  async #mark(file: FileFacts): Promise<Marked> {
    const left = parseClaim(file.name);
    if (this.kept && !left) return { name: file.name, receipt: this.kept.receiptOf(file) };
    const claim = left ? { ...left, adopted: true } : this.#newClaim(file.name);
    const name = claimName(claim);
    const receipt = receiptOf(claim, file);
    if (name === file.name || (await this.#folder.rename(file.name, name))) return { name, claim, receipt };
    return left ? { name: file.name, claim, receipt } : { name: file.name, receipt: unclaimedReceipt(file) };
  }

  async #storeOne(held: Held): Promise<void> {
    const { file, claim, name, receipt } = held;
    // A long ordered batch must not hold up a stop. The next start finishes what is claimed.
    if (this.#services.signal.aborted && this.#services.ordered && !held.isOnlyCopy) return;
    await this.#offer(held);
    if (this.kept && !claim) return this.kept.add(file, receipt);
    try {
      const isFresh = claim && this.#services.clock.now() < (held.intactUntil ?? 0);
      const now = isFresh ? file : await this.#folder.inspect(name);
      if (now) {
        if (!unchanged(file, now)) throw changedLate(this.#folder.pathOf(claim?.original ?? name));
        await this.#folder.remove(name);
      }
      if (claim && (claim.adopted || !now)) return;
      await this.#folder.sync();
      this.#services.forget(receipt.key);
    } catch (error) {
      this.#report(name, error);
    }
  }

  async #offer(held: Held): Promise<unknown> {
    const { clock, signal } = this.#services;
    for (let failures = 1; ; failures++) {
      const submission = this.#submissionOf(held);
      try {
        return await (this.#rules.offer ? this.#rules.offer(submission) : this.#services.submit(submission));
      } catch (error) {
        if (!held.isOnlyCopy || signal.aborted) throw error;
        await sleep(clock, backoffMs(failures, 100, 5_000), signal);
      }
    }
  }

  #submissionOf({ file, claim, body, receipt }: Held): Submission {
    const original = claim?.original ?? file.name;
    const path = this.#folder.pathOf(original);
    const context = new Context()
      .write("FILE.ReceivedFileName", path)
      .write("FILE.FileCreationTime", new Date(file.createdAt).toISOString().replace("Z", "0000Z"));
    if (this.#folder.nameProperty) promoteOrWrite(context, this.#folder.nameProperty, original);
    return {
      message: { context, parts: [{ name: "body", body }] },
      receipt,
      onFailure: "suspend",
      fault: body.size === 0 && this.#rules.emptyFiles === "suspend" ? emptyFile(path) : undefined,
    };
  }

  /** Whether the file is the one that was read, and not one that replaced it or has grown since. */
  async #isIntact(held: Held): Promise<boolean> {
    const now = await this.#folder.inspect(held.name);
    const { trustsLookMs } = this.#folder;
    if (trustsLookMs) held.intactUntil = this.#services.clock.now() + trustsLookMs;
    held.isOnlyCopy = !now && !held.claim;
    return held.isOnlyCopy || unchanged(held.file, now);
  }

  #release({ name, spool }: Held): void {
    this.held.delete(name);
    spool.release();
  }

  /** Returns whether trying again would be in vain. */
  #report(name: string, error: unknown): boolean {
    if (hasCode(error, "ENOENT")) return true;
    const lasting = this.#folder.explain(name, error);
    this.#notices.warn(this.#folder.isOutage?.(error) ? "" : name, lasting ?? error);
    return lasting !== undefined;
  }
}

function emptyFile(file: string): WaybillError {
  return new WaybillError("file.empty", {
    file,
    message: "The file is empty.",
    hint: "Ask its sender for it again, or set emptyFiles: take if such files are signals.",
  });
}

function changedLate(file: string): WaybillError {
  return new WaybillError("file.changed-after-reading", {
    file,
    message: "The file was written to after its message was stored, so it is kept and will be taken again, whole.",
    hint: "Have its sender write under another name and then rename, or raise settleFor.",
  });
}
