// The driver and the sink: they send orders, answer approval requests and keep the books.
import { setTimeout as sleep } from "node:timers/promises";
import { Client, listen } from "./http.mjs";
import { approval, numberOf, order, sinkOf } from "./orders.mjs";

const CONNECTIONS = 64;
const PHASE_LIMIT_MS = 600_000;

export class Load {
  acknowledged = 0;
  delivered = 0;
  duplicates = 0;
  wrong = 0;
  onProgress = () => {};
  #books = [];
  #lastProgress = 0;

  constructor(workload, patienceMs) {
    this.workload = workload;
    this.patienceMs = patienceMs;
  }

  async openSink() {
    this.sink = await listen(0, (path, body, reply) => {
      reply(200);
      this.#receive(path, body);
    });
    return this.sink.port;
  }

  connect(port) {
    this.orders = new Client(port, CONNECTIONS);
    if (this.workload === "process") this.approvals = new Client(port, CONNECTIONS);
  }

  async close() {
    this.orders?.close();
    this.approvals?.close();
    await this.sink?.close();
  }

  /** Sends `count` orders, as fast as they are acknowledged or at `rate` a second, and waits for their delivery. */
  async run(count, rate = Infinity) {
    const first = this.#books.length;
    for (let i = 0; i < count; i++)
      this.#books.push({ sent: 0, delivered: 0, acknowledged: false, requested: false, approved: false });
    const total = this.#books.length;
    const start = (this.#lastProgress = performance.now());
    for (let n = first; n < total; n++) {
      const wait = rate === Infinity ? 0 : start + ((n - first) * 1000) / rate - performance.now();
      if (wait > 0) await sleep(wait);
      this.#send(n);
    }
    while (this.delivered < total || this.acknowledged < total) {
      const now = performance.now();
      if (now - this.#lastProgress > this.patienceMs || now - start > PHASE_LIMIT_MS) break;
      await sleep(10);
    }
    const done = this.#books.slice(first).filter((entry) => entry.delivered);
    const end = done.reduce((latest, entry) => Math.max(latest, entry.delivered), start);
    const latencies = Float64Array.from(done, (entry) => entry.delivered - entry.sent).sort();
    const percentile = (p) => latencies[Math.ceil(p * latencies.length) - 1];
    return {
      complete: done.length === count,
      perSecond: (done.length * 1000) / (end - start),
      p50: percentile(0.5),
      p99: percentile(0.99),
    };
  }

  verdict() {
    return {
      lost: this.#books.filter((entry) => entry.acknowledged && !entry.delivered).length,
      unacknowledged: this.#books.length - this.acknowledged,
      wrong: this.wrong,
      duplicates: this.duplicates,
      retries: this.orders.retries + (this.approvals?.retries ?? 0),
    };
  }

  #send(n) {
    const entry = this.#books[n];
    entry.sent = performance.now();
    this.orders.post(
      "/orders",
      () => order(n),
      () => {
        entry.acknowledged = true;
        this.acknowledged++;
        this.#progress();
      },
    );
  }

  #receive(path, body) {
    const n = numberOf(body);
    const entry = this.#books[n];
    if (!entry || body !== order(n)) return this.wrong++;
    if (this.workload === "process" && path === "/approval-requests") {
      // One approval per order, however often it is requested: a repeated request must not hide a lost approval.
      if (entry.requested) return this.duplicates++;
      entry.requested = true;
      this.#progress();
      return this.approvals.post(
        "/approvals",
        () => ((entry.approved = true), approval(n)),
        () => this.#progress(),
      );
    }
    const right = this.workload === "route" ? path === sinkOf(n) : path === "/confirmations" && entry.approved;
    if (!right) return this.wrong++;
    if (entry.delivered) return this.duplicates++;
    entry.delivered = performance.now();
    this.delivered++;
    this.#progress();
  }

  #progress() {
    this.#lastProgress = performance.now();
    this.onProgress();
  }
}
