// Those who get what Waybill sends: a warehouse and an approver over HTTP, and a reader of the invoices' folder.
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { HOST } from "../yardstick/lib/http.mjs";
import { answerTo, fieldsOf } from "./orders.mjs";

export class Partners {
  /** `well`, `failing` or `hanging`. */
  mood = "well";

  #port;
  #ledger;
  #senders;
  #server = createServer(
    (request, response) =>
      void text(request).then(
        (body) => this.#receive(request, body, response),
        // The node was killed while it was sending.
        () => {},
      ),
  );

  constructor(port, ledger, senders) {
    this.#port = port;
    this.#ledger = ledger;
    this.#senders = senders;
  }

  async open() {
    await once(this.#server.listen(this.#port, HOST), "listening");
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  collectInvoices(folder) {
    for (const name of readdirSync(folder).filter((one) => one.endsWith(".xml"))) {
      this.#ledger.arrive("invoices", fieldsOf(readFileSync(join(folder, name), "utf8")), name);
      rmSync(join(folder, name));
    }
  }

  #receive({ url, headers }, body, response) {
    if (this.mood === "failing") return void response.writeHead(500).end();
    const [destination, order] = [url.slice(1), fieldsOf(body)];
    const isFirst = this.#ledger.arrive(destination, order, headers["idempotency-key"]);
    const Answer = isFirst && destination === "approver" && answerTo(order);
    if (Answer) void this.#senders.post("Decision", { Id: order.Id, Answer });
    // One that hangs has taken the message, and Waybill cannot know it.
    if (this.mood === "well") response.end();
  }
}
