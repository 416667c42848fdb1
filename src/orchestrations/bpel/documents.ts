import type { Limits } from "../../base/index.ts";
import { appendDocument, XmlTree, type XmlNode } from "../../xml/index.ts";
import type { Env } from "../model.ts";
import { elementsIn } from "./markup.ts";

const largeLength = 16_384;

/** Documents in one tree, so that one expression can read several. Each is parsed once. */
export class Documents {
  readonly tree: XmlTree;
  readonly #roots = new Map<string, XmlNode>();
  readonly #inherited: ReadonlyMap<string, XmlNode> | undefined;
  readonly #limits: Limits;
  #largeNodes = 0;

  /** It goes on with the tree of `earlier`, unless most of that is values that were not used. */
  constructor(limits: Limits, earlier?: Documents) {
    const kept = earlier && earlier.tree.size < 3 * earlier.#largeNodes ? earlier : undefined;
    this.tree = kept?.tree ?? new XmlTree();
    this.#inherited = kept && kept.#roots;
    this.#limits = limits;
  }

  get holdsLarge(): boolean {
    return this.#largeNodes > 0;
  }

  /** Its root element. */
  open(xml: string): XmlNode {
    let root = this.#roots.get(xml);
    if (root !== undefined) return root;
    root = this.#inherited?.get(xml) ?? this.read(xml);
    this.#roots.set(xml, root);
    if (xml.length > largeLength) this.#largeNodes += this.tree.end(root) - root;
    return root;
  }

  read(document: Buffer | string, charset?: string): XmlNode {
    return elementsIn(this.tree, appendDocument(this.tree, document, { limits: this.#limits, charset }))[0]!;
  }
}

const mostRemembered = 64;

/** The documents of each step. A loop over a large one takes many steps, which must not each parse it again. */
export class StepDocuments {
  readonly #byStep = new WeakMap<Env, Documents>();
  readonly #byInstance = new Map<string, WeakRef<Documents>>();

  of(env: Env): Documents {
    let documents = this.#byStep.get(env);
    if (!documents) {
      documents = new Documents(env.run.limits, this.#byInstance.get(env.instanceId)?.deref());
      this.#byStep.set(env, documents);
    }
    if (documents.holdsLarge && this.#byInstance.get(env.instanceId)?.deref() !== documents) {
      if (this.#byInstance.size >= mostRemembered) this.#byInstance.clear();
      this.#byInstance.set(env.instanceId, new WeakRef(documents));
    }
    return documents;
  }
}
