// Those who send orders: customers over HTTP, single files, and flat-file batches.
import { renameSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rowOf, xmlOf } from "./orders.mjs";

const customers = 20;
const rowsPerBatch = 40;
/** Past this the senders skip their turns, so that what grows on a slow machine is not a backlog. */
const longestBacklogSeconds = 60;
/** Of each round of orders. One batch makes up the rest. */
const [postsPerRound, filesPerRound] = [50, 10];
const turnsPerRound = postsPerRound + filesPerRound + 1;
const ordersPerRound = postsPerRound + filesPerRound + rowsPerBatch;

/** The status, or 0 if no answer came. */
function postOnce(url, key, body) {
  return new Promise((resolve) => {
    const options = { method: "POST", headers: { "Idempotency-Key": key }, signal: AbortSignal.timeout(20_000) };
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on("error", () => resolve(0))
      .end(body);
  });
}

export class Senders {
  #url;
  #folder;
  #ledger;
  /** A customer sends an order only when the one before it is acknowledged, so their order is known. */
  #turns = Array.from({ length: customers }, () => Promise.resolve());

  constructor(url, folder, ledger) {
    this.#url = url;
    this.#folder = folder;
    this.#ledger = ledger;
  }

  /** Offers `rate` orders a second until `signal`, whether or not the node is there to take them. */
  async run(rate, signal) {
    const startedAt = performance.now();
    for (let turn = 0; !signal.aborted; turn++) {
      if (this.#ledger.backlog < rate * longestBacklogSeconds) this.#take(turn);
      const rounds = turn / turnsPerRound;
      await sleep(Math.max(0, startedAt + (1_000 * rounds * ordersPerRound) / rate - performance.now()));
    }
  }

  /** Sends again under the same key, as the manual asks, until it is acknowledged. */
  async post(root, fields) {
    const send = () => postOnce(`${this.#url}/${root.toLowerCase()}s`, `${root}-${fields.Id}`, xmlOf(root, fields));
    let status;
    while ([0, 503].includes((status = await send()))) await sleep(500);
    if (status !== 202) this.#ledger.wrongs.push(`${root} ${fields.Id} was answered with ${status}`);
  }

  #take(turn) {
    const place = turn % turnsPerRound;
    if (place < postsPerRound) this.#postOrder(turn % customers);
    else if (place < postsPerRound + filesPerRound) this.#dropOrder(`walk-in-${turn}`);
    else this.#dropBatch(`batch-${turn}`);
  }

  #postOrder(customer) {
    const order = this.#ledger.open(`customer-${customer}`);
    this.#turns[customer] = this.#turns[customer].then(() => this.post("Order", order));
  }

  #dropOrder(customer) {
    this.#drop(`${customer}.xml`, xmlOf("Order", this.#ledger.open(customer)));
  }

  #dropBatch(customer) {
    const rows = Array.from({ length: rowsPerBatch }, () => rowOf(this.#ledger.open(customer)));
    this.#drop(`${customer}.csv`, rows.join(""));
  }

  #drop(name, content) {
    const unfinished = join(this.#folder, ".unfinished");
    writeFileSync(unfinished, content);
    renameSync(unfinished, join(this.#folder, name));
  }
}
