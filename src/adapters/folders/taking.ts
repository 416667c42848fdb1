import { hasCode, WaybillError } from "../../base/index.ts";
import { Context, type Body, type Spool } from "../../messages/index.ts";
import type { ReceiveServices, Submission } from "../adapter.ts";
import { claimMaker, claimName, parseClaim, receiptOf, type Claim } from "./claims.ts";
import { unchanged, type FileFacts, type Folder } from "./folder.ts";
import type { Notices } from "./notices.ts";

export interface TakingRules {
  readonly emptyFiles: "suspend" | "take";
  /** Stores a message, and rejects if it could not. The default is the location's `submit`. */
  readonly offer?: ((submission: Submission) => Promise<unknown>) | undefined;
}

/** A file that has been read and claimed. `file` is as it was listed. */
export interface Held {
  readonly file: FileFacts;
  readonly claim: Claim;
  readonly claimedAs: string;
  readonly body: Body;
  readonly spool: Spool;
}

/** The steps that take files from a folder: read, claim, store, remove. A crash between any two loses nothing. */
export class Taker {
  /** The claims that are being worked on, by name. */
  readonly held = new Set<string>();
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
  }

  /** Reads and claims files. `stalled` says that one was left for a reason that may pass, and order must wait for it. */
  async hold(files: readonly FileFacts[]): Promise<{ batch: Held[]; stalled: boolean }> {
    const attempts = await Promise.all(files.map((file) => this.#claim(file)));
    const stalledAt = this.#services.ordered ? attempts.indexOf("later") : -1;
    const claimed = attempts.filter((attempt) => typeof attempt === "object");
    let batch: Held[] = [];
    try {
      // Were a power cut to undo a rename after the commit, the file would be claimed anew and published twice.
      if (claimed.length > 0) await this.#folder.sync();
      const due = stalledAt < 0 ? claimed : attempts.slice(0, stalledAt).filter((each) => typeof each === "object");
      const intact = await Promise.all(due.map((held) => this.#isIntact(held)));
      batch = due.filter((_, index) => intact[index]);
      return { batch, stalled: stalledAt >= 0 };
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

  async #claim(file: FileFacts): Promise<Held | "passed" | "later"> {
    const spool = this.#services.createSpool();
    const left = parseClaim(file.name);
    const claim = left ? { ...left, adopted: true } : this.#newClaim(file.name);
    const claimedAs = claimName(claim);
    try {
      const body = await this.#folder.read(file, spool);
      if (body.size === file.size) {
        if (claimedAs !== file.name) await this.#folder.rename(file.name, claimedAs);
        this.held.add(claimedAs);
        return { file, claim, claimedAs, body, spool };
      }
      spool.release();
      return "passed";
    } catch (error) {
      spool.release();
      return this.#report(file.name, error) ? "passed" : "later";
    }
  }

  async #storeOne(held: Held): Promise<void> {
    const { file, claim, claimedAs, body } = held;
    // A long ordered batch must not hold up a stop. The next start finishes what is claimed.
    if (this.#services.signal.aborted && this.#services.ordered) return;
    const path = this.#folder.pathOf(claim.original);
    const context = new Context()
      .write("FILE.ReceivedFileName", path)
      .write("FILE.FileCreationTime", new Date(file.createdAt).toISOString().replace("Z", "0000Z"));
    const receipt = receiptOf(claim, file);
    const submission: Submission = {
      message: { context, parts: [{ name: "body", body }] },
      receipt,
      onFailure: "suspend",
      fault: body.size === 0 && this.#rules.emptyFiles === "suspend" ? emptyFile(path) : undefined,
    };
    await (this.#rules.offer ? this.#rules.offer(submission) : this.#services.submit(submission));
    try {
      const now = await this.#folder.inspect(claimedAs);
      if (!now) return;
      if (!unchanged(file, now)) throw changedLate(path);
      await this.#folder.remove(claimedAs);
      if (claim.adopted) return;
      await this.#folder.sync();
      this.#services.forget(receipt.key);
    } catch (error) {
      this.#report(claimedAs, error);
    }
  }

  /** Whether the claimed file is the one that was read, and not one that replaced it or has grown since. */
  async #isIntact({ file, claimedAs }: Held): Promise<boolean> {
    return unchanged(file, await this.#folder.inspect(claimedAs));
  }

  #release({ claimedAs, spool }: Held): void {
    this.held.delete(claimedAs);
    spool.release();
  }

  /** Returns whether trying again would be in vain. */
  #report(name: string, error: unknown): boolean {
    if (hasCode(error, "ENOENT")) return true;
    const lasting = this.#folder.explain(name, error);
    this.#notices.warn(name, lasting ?? error);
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
