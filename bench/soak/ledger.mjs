// The soak's own books: every order, and what each destination has got of it.
import { expectedAt, orderOf } from "./orders.mjs";

const destinations = Object.keys(expectedAt);
const textOf = (fields) => Object.entries(fields).join(";");

export class Ledger {
  /** What must never happen, in sentences. */
  wrongs = [];
  misordered = [];
  repeats = 0;

  /** By id: its customer, and the id of the customer's order before it. */
  #orders = [];
  #lastOpened = new Map();
  #lastAtWarehouse = new Map();
  /** For each destination, the message id under which each order came. */
  #arrivals = Object.fromEntries(destinations.map((name) => [name, new Map()]));

  get count() {
    return this.#orders.length;
  }

  /** How many arrivals are still to come. */
  get outstanding() {
    return destinations.reduce((sum, name) => sum + this.count - this.countAt(name), 0);
  }

  get backlog() {
    return this.count - this.countAt("invoices");
  }

  countAt(destination) {
    return this.#arrivals[destination].size;
  }

  missingAt(destination) {
    return [...this.#orders.keys()].filter((id) => !this.#arrivals[destination].has(id));
  }

  open(customer) {
    const id = this.#orders.push({ customer, follows: this.#lastOpened.get(customer) }) - 1;
    this.#lastOpened.set(customer, id);
    return orderOf(id, customer);
  }

  /** True if it is right, and the first of its order there. A repeat is allowed, but only under the same message id. */
  arrive(destination, fields, messageId) {
    const id = Number(fields.Id);
    const order = this.#orders[id];
    if (!order || textOf(fields) !== textOf(expectedAt[destination](orderOf(id, order.customer)))) {
      this.wrongs.push(`${destination} got ${textOf(fields).slice(0, 400)}`);
      return false;
    }
    if (destination === "warehouse") this.#checkTurn(id, order);
    const arrivals = this.#arrivals[destination];
    const isFirst = !arrivals.has(id);
    if (isFirst) arrivals.set(id, messageId);
    else if (arrivals.get(id) !== messageId) this.wrongs.push(`${destination} got order ${id} under two ids`);
    else if (messageId !== undefined) this.repeats++;
    return isFirst;
  }

  #checkTurn(id, { customer, follows }) {
    const last = this.#lastAtWarehouse.get(customer);
    if (last !== follows && last !== id) this.misordered.push(`order ${id} of ${customer} came after ${last}`);
    this.#lastAtWarehouse.set(customer, id);
  }
}
