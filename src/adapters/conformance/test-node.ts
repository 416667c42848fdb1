import { randomUUID } from "node:crypto";
import { codeOf, defaultLimits, silentLogger, sleep, systemClock } from "../../base/index.ts";
import { bodyOf, Context, mainBody, readBody, Spool } from "../../messages/index.ts";
import type {
  AdapterServices,
  Outcome,
  Outgoing,
  ReceiveEndpoint,
  ReceiveServices,
  Sender,
  SendEndpoint,
  Submission,
} from "../adapter.ts";
import { HttpListener } from "../http/listener.ts";
import { turns } from "../turns.ts";

export interface StoredMessage extends Submission {
  readonly messageId: string;
  readonly bytes: Buffer;
}

/** Stands where the engine would: it keeps messages and receipts in memory, and fails when it is told to. */
export class TestNode {
  readonly stored: StoredMessage[] = [];
  readonly receipts = new Map<string, string>();
  /** The codes of the warnings that adapters have logged. */
  readonly warnings: string[] = [];
  readonly listener: HttpListener;
  /** Relative paths start here, and large bodies are spooled here. */
  readonly folder: string;
  pressure: string | undefined;
  /** Stands around every `submit`. Replace it to fail or wait, before or after `commit`. */
  aroundCommit = (commit: () => Outcome): Outcome | Promise<Outcome> => commit();
  readonly #inTurn = turns();
  readonly #running: (() => Promise<void>)[] = [];

  static async open(folder: string): Promise<TestNode> {
    return new TestNode(folder, await HttpListener.open({ port: 0, log: silentLogger }));
  }

  private constructor(folder: string, listener: HttpListener) {
    this.folder = folder;
    this.listener = listener;
  }

  /** Starts a location. Resolves, once it is ready, with the way to stop it; that rejects if the location failed. */
  async receive(endpoint: ReceiveEndpoint, changes: Partial<ReceiveServices> = {}): Promise<() => Promise<void>> {
    const stopping = new AbortController();
    let ended: Promise<void>;
    if (endpoint.route !== undefined) this.listener.expectRoutes([endpoint.route]);
    await new Promise<void>((ready, failed) => {
      ended = endpoint.receive({
        ...this.#services(),
        signal: stopping.signal,
        ordered: false,
        ready,
        polled: ready,
        submit: (submission) => this.#submit(submission),
        request: (submission) => this.#submit(submission),
        remember: async ({ key }) => !this.receipts.has(key) && this.receipts.set(key, "").has(key),
        forget: (key) => void this.receipts.delete(key),
        pressure: () => this.pressure,
        createSpool: () => this.#spool(),
        serve: (path, handler) => this.listener.serve(path, handler, stopping.signal),
        ...changes,
      });
      ended.catch(failed);
    });
    const stop = (): Promise<void> => (stopping.abort(), ended);
    this.#running.push(stop);
    return stop;
  }

  async sender(endpoint: SendEndpoint, changes: Partial<AdapterServices> = {}): Promise<Sender> {
    const sender = await endpoint.open({ ...this.#services(), ...changes });
    this.#running.push(() => sender.close());
    return sender;
  }

  outgoing(content: Buffer | string, changes: Partial<Outgoing> = {}, context = new Context()): Outgoing {
    return {
      message: { context, parts: [{ name: "body", body: bodyOf(content) }] },
      messageId: randomUUID(),
      deliveryId: randomUUID(),
      repeat: false,
      publishedAt: systemClock.now(),
      traceparent: undefined,
      spool: this.#spool(),
      ...changes,
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#running.map((stop) => stop()));
    await this.listener.close(0);
  }

  #spool(): Spool {
    return new Spool(this.folder, defaultLimits.bodyBytes);
  }

  #services(): AdapterServices {
    const log = { ...silentLogger, warn: (fields: object) => void this.warnings.push(codeOf(fields)) };
    return {
      name: "Port",
      twoWay: false,
      baseFolder: this.folder,
      clock: systemClock,
      limits: defaultLimits,
      log,
      inTurn: this.#inTurn,
    };
  }

  async #submit(submission: Submission): Promise<Outcome> {
    const bytes = await readBody(mainBody(submission.message), defaultLimits.treeBytes);
    return this.aroundCommit(() => {
      const key = submission.receipt?.key;
      const earlier = key === undefined ? undefined : this.receipts.get(key);
      if (earlier !== undefined) return { status: "repeat", messageId: earlier };
      const messageId = randomUUID();
      if (key !== undefined) this.receipts.set(key, messageId);
      this.stored.push({ ...submission, messageId, bytes });
      return { status: "published", messageId };
    });
  }
}

export async function until(condition: () => unknown): Promise<void> {
  for (const giveUpAt = systemClock.now() + 30_000; !(await condition()); await sleep(systemClock, 5)) {
    if (systemClock.now() > giveUpAt) throw new Error(`This never came true: ${condition.toString()}`);
  }
}
