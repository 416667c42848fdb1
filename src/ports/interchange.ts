import type { Payload } from "../bam/index.ts";
import { MiB } from "../base/index.ts";
import {
  failureOf,
  needsStaging,
  noSubscriber,
  type BatchProgress,
  type MessageBox,
  type Routes,
  type Staging,
  type Target,
} from "../messagebox/index.ts";
import { bytesInMemory, type Context } from "../messages/index.ts";
import type { Disassembled } from "../pipelines/index.ts";
import { writePage, type Document } from "./batch-pages.ts";

const documentsPerPage = 500;
const bytesPerPage = 2 * MiB;

export interface MatchedDocument extends Document {
  readonly recoverable?: boolean | undefined;
  readonly match?: { readonly targets: readonly Target[]; readonly routedBy: Routes | undefined } | undefined;
}

/**
 * Gathers the documents of one input until its pipeline has ended, as none may be published before then. A few stay in
 * memory. More are written to the store in pages, which one commit then accepts as a whole.
 */
export class Interchange {
  /** The documents that are not in pages. */
  documents: MatchedDocument[] = [];
  count = 0;
  /** The context of the document that failed the whole interchange by matching no subscription. */
  unroutable: Context | undefined;

  readonly #box: MessageBox;
  readonly #staging: Staging;
  readonly #service: string;
  readonly #bodies: string[] = [];
  #bytes = 0;
  #pages = 0;

  constructor(box: MessageBox, staging: Staging, service: string) {
    this.#box = box;
    this.#staging = staging;
    this.#service = service;
  }

  get isPaged(): boolean {
    return this.#pages > 0;
  }

  readonly add = ({ message, error, recoverable }: Disassembled, payload?: Payload): Promise<void> | undefined => {
    const { routes } = this.#box;
    const failure = error === undefined ? undefined : failureOf(error);
    const match = failure ? undefined : { targets: routes.match(message.context), routedBy: routes };
    if (match?.targets.length === 0 && !recoverable) {
      this.unroutable = message.context;
      throw noSubscriber(this.#service, message.context);
    }
    const document = { message, sequence: ++this.count, failure, match, recoverable, payload };
    if (!needsStaging(message)) return this.#keep(document);
    return this.#staging.stage(message).then((staged) => this.#keep({ ...document, message: staged }));
  };

  /** Writes the last page of a paged interchange. `holds` are the staged bodies that it needs. */
  async close(): Promise<{ batch: BatchProgress; holds: readonly string[] }> {
    if (this.documents.length > 0) await this.#writePage();
    return { batch: { body: this.#bodies[0]!, pages: this.#pages, nextPage: 0 }, holds: this.#bodies };
  }

  #keep(document: MatchedDocument): Promise<void> | undefined {
    this.documents.push(document);
    this.#bytes += bytesInMemory(document.message);
    return this.documents.length >= documentsPerPage || this.#bytes >= bytesPerPage ? this.#writePage() : undefined;
  }

  async #writePage(): Promise<void> {
    const { documents } = this;
    this.documents = [];
    this.#bytes = 0;
    if (this.#pages === 0) this.#bodies.push(await this.#staging.begin());
    this.#bodies.push(...(await writePage(this.#box.store.bodies, this.#bodies[0]!, this.#pages++, documents)));
  }
}
