import type { Application, Bundle } from "../applications/index.ts";
import { createIds, type Logger, type NewId } from "../base/index.ts";
import { WaybillNode } from "../hosts/index.ts";
import type { Session, Store } from "../messagebox/index.ts";
import { deploy } from "../operations/index.ts";
import { openMemoryStore } from "../stores/index.ts";
import { Partners } from "./partners.ts";
import { Timeline } from "./timeline.ts";

const unlimited = { memoryBytes: 0, memoryLimitBytes: Infinity, heapShare: 0, freeDiskBytes: Infinity };

/** A real node on a store in memory, among partners and in time that a test controls. */
export class TestNode {
  readonly timeline: Timeline;
  readonly partners: Partners;
  readonly newId: NewId;
  store!: Store;
  #application!: Application;
  #node: WaybillNode | undefined;
  #session: Session | undefined;
  readonly #spoolFolder: string;
  readonly #log: Logger;

  constructor(start: number, spoolFolder: string, log: Logger) {
    this.timeline = new Timeline(start, () => this.#nextWork());
    this.partners = new Partners(this.timeline);
    this.newId = createIds(this.timeline.clock);
    this.#spoolFolder = spoolFolder;
    this.#log = log;
  }

  async open(application: Application, bundle: Bundle): Promise<void> {
    this.#application = this.partners.surround(application);
    this.store = await openMemoryStore(this.timeline.clock.now);
    await deploy(this.store, application, bundle, { sandbox: true, onStart: false });
    await this.start();
  }

  async start(): Promise<void> {
    const { store, newId, timeline } = this;
    this.#node = new WaybillNode({
      name: "test",
      hosts: [],
      store: { ...store, openSession: async (...args) => (this.#session = await store.openSession(...args)) },
      clock: timeline.clock,
      newId,
      log: this.#log,
      routing: { serve() {}, expectRoutes() {} },
      spoolFolder: this.#spoolFolder,
      load: async () => ({ application: this.#application, close: async () => {} }),
      measure: async () => unlimited,
    });
    await timeline.finish(this.#node.start());
  }

  async stop(): Promise<void> {
    if (this.#node) await this.timeline.finish(this.#node.stop());
    this.#node = undefined;
  }

  async #nextWork(): Promise<number> {
    const { now, due } = await this.#session!.beat();
    // What is overdue is held up by something other than time, such as a stopped port.
    return Math.min(...due.map(({ dueAt }) => dueAt).filter((dueAt) => dueAt > now));
  }
}
