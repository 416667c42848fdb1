import { createHash } from "node:crypto";
import { backoffMs, codeOf, dayMs, describeError, MiB, sleep } from "../../base/index.ts";
import { tooLarge, type Body } from "../../messages/index.ts";
import type { ReceiveEndpoint, ReceiveServices, Submission } from "../adapter.ts";
import type { Source } from "../definition.ts";
import { Notices } from "../folders/notices.ts";
import { serverName, type Server } from "../remote/faults.ts";
import { tlsOptions } from "../remote/settings.ts";
import { watchServer } from "../remote/watching.ts";
import { messageOfMail } from "./mail-messages.ts";
import type { Letter, Mailbox } from "./mailbox.ts";
import type { MailboxSettings } from "./settings.ts";

/** A cut connection undoes the deletions of one round, whose mail is then read again. */
const lettersPerRound = 500;
const bytesPerRound = 16 * MiB;
const receiptKeepMs = 365 * dayMs;
const lookAgainMs = 500;

export function mailboxSource(server: Server, folder = ""): Source {
  return { place: `${server.protocol}://${server.user}@${serverName(server)}${folder && `/${folder}`}` };
}

export function mailReceiver(
  transportType: string,
  { place }: Source,
  settings: MailboxSettings,
  open: (services: ReceiveServices) => Promise<Mailbox>,
): ReceiveEndpoint {
  return {
    transportType,
    address: place,
    polls: true,
    preflight: (baseFolder) => tlsOptions(settings, baseFolder),
    receive: watchServer(async (services, cut) => {
      const mailbox = await open(services);
      if (cut.aborted) return;
      cut.addEventListener("abort", () => mailbox.close());
      await new MailPoller(mailbox, settings, services).run();
    }),
  };
}

/** Takes a mailbox's mail until the location stops. A mail is removed only after it is stored. */
class MailPoller {
  readonly #mailbox: Mailbox;
  readonly #settings: MailboxSettings;
  readonly #services: ReceiveServices;
  readonly #notices: Notices;
  /** The receipts of mail that is stored, with its ids, until it has left the listing. */
  readonly #receipts = new Map<string, string>();
  #failures = 0;

  constructor(mailbox: Mailbox, settings: MailboxSettings, services: ReceiveServices) {
    this.#mailbox = mailbox;
    this.#settings = settings;
    this.#services = services;
    this.#notices = new Notices(services.log);
  }

  async run(): Promise<void> {
    const { clock, signal } = this.#services;
    const { pollEvery } = this.#settings;
    while (!signal.aborted) {
      if (this.#services.pressure() !== undefined) await sleep(clock, Math.min(pollEvery, lookAgainMs), signal);
      else if (await this.#round()) continue;
      else if (this.#failures > 0) await sleep(clock, backoffMs(this.#failures, 100, 30_000), signal);
      else await this.#rest();
    }
  }

  async #rest(): Promise<void> {
    const { clock, signal } = this.#services;
    const { news } = this.#mailbox;
    const rested = new AbortController();
    for (const each of [signal, news]) {
      if (each?.aborted) return;
      each?.addEventListener("abort", () => rested.abort(), { signal: rested.signal });
    }
    await sleep(clock, this.#settings.pollEvery, rested.signal);
    rested.abort();
  }

  /** Returns whether more mail waits. */
  async #round(): Promise<boolean> {
    const listing = await this.#mailbox.list();
    this.#services.polled();
    this.#forgetAllBut(listing);
    const due = listing.filter((letter) => this.#fits(letter));
    // Mail that a server will not let go must not keep the rest waiting.
    const known = new Set(this.#receipts.values());
    const isNew = ({ id }: Letter): boolean => id === "" || !known.has(id);
    const fresh = due.filter(isNew);
    const batch = batchOf([...fresh, ...due.filter((letter) => !isNew(letter))]);
    const stored = await this.#store(batch);
    await this.#mailbox.finish(stored);
    return stored.length > 0 && this.#failures === 0 && fresh.length > stored.length;
  }

  /** Returns those that are stored. */
  async #store(batch: readonly Letter[]): Promise<Letter[]> {
    const { ordered, signal, limits, log } = this.#services;
    const spool = this.#services.createSpool();
    const stored: Letter[] = [];
    const faults: unknown[] = [];
    const storing: Promise<unknown>[] = [];
    const keys = new Set<string>();
    try {
      for await (const { letter, raw } of this.#mailbox.read(batch, spool)) {
        // Equal copies may share an id. And as ids may be missing or used again, the content counts too.
        let key = `${letter.id}:${await digest(raw)}`;
        while (keys.has(key)) key += "+";
        keys.add(key);
        const submission: Submission = {
          ...(await messageOfMail(raw, this.#settings, { limits, log, spool })),
          receipt: { key, keepMs: receiptKeepMs },
          onFailure: "suspend",
        };
        const submitted = this.#services.submit(submission).then(
          () => stored.push(letter) && this.#receipts.set(key, letter.id),
          (error: unknown) => faults.push(error),
        );
        storing.push(submitted);
        if (ordered) await submitted;
        if (faults.length > 0 || signal.aborted) break;
      }
    } finally {
      await Promise.all(storing);
      spool.release();
    }
    if (faults.length === 0) this.#failures = 0;
    else if (this.#failures++ === 0 && !signal.aborted) {
      const text = "Mail could not be stored, and stays in the mailbox until it can.";
      log.warn({ code: codeOf(faults[0]) }, `${text} ${describeError(faults[0])}`);
    }
    return stored;
  }

  #fits({ id, size }: Letter): boolean {
    const { bodyBytes } = this.#services.limits;
    if (size > bodyBytes) this.#notices.warn(id, tooLarge("bodyBytes", bodyBytes).at({ file: `Mail ${id}` }));
    return size <= bodyBytes;
  }

  #forgetAllBut(listing: readonly Letter[]): void {
    const present = new Set(listing.map(({ id }) => id));
    this.#notices.keepOnly([...present]);
    for (const [key, id] of this.#receipts) {
      if (present.has(id)) continue;
      this.#receipts.delete(key);
      this.#services.forget(key);
    }
  }
}

function batchOf(letters: readonly Letter[]): Letter[] {
  let bytes = 0;
  return letters.slice(0, lettersPerRound).filter(({ size }, at) => (bytes += size) <= bytesPerRound || at === 0);
}

async function digest(body: Body): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of body.chunks()) hash.update(chunk);
  return hash.digest("base64url").slice(0, 22);
}
