import type { AdapterServices, SendEndpoint, Sender } from "../adapters/index.ts";

interface Entry {
  readonly opening: Promise<Sender>;
  sender?: Sender;
  users: number;
}

// A dynamic port may see any number of addresses.
const idleSendersKept = 64;

/** The open senders of one port, each opened when it is first needed. */
export class Senders {
  readonly #services: AdapterServices;
  readonly #entries = new Map<SendEndpoint, Entry>();

  constructor(services: AdapterServices) {
    this.#services = services;
  }

  async use<T>(endpoint: SendEndpoint, work: (sender: Sender) => Promise<T>): Promise<T> {
    const entry = this.#entries.get(endpoint) ?? this.#open(endpoint);
    entry.users++;
    try {
      return await work((entry.sender ??= await entry.opening));
    } finally {
      entry.users--;
      // One that failed to open is tried afresh.
      if (!entry.sender && this.#entries.get(endpoint) === entry) this.#entries.delete(endpoint);
    }
  }

  /** Ends the sends that are under way. */
  async close(): Promise<void> {
    await Promise.all([...this.#entries].map(([endpoint, entry]) => this.#close(endpoint, entry)));
  }

  #open(endpoint: SendEndpoint): Entry {
    const idle = [...this.#entries].filter(([, { users }]) => users === 0);
    if (idle.length >= idleSendersKept) void this.#close(...idle[0]!);
    const entry = { opening: endpoint.open(this.#services), users: 0 };
    this.#entries.set(endpoint, entry);
    return entry;
  }

  async #close(endpoint: SendEndpoint, { opening }: Entry): Promise<void> {
    this.#entries.delete(endpoint);
    await opening.then((sender) => sender.close()).catch(() => {});
  }
}
