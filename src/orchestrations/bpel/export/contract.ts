import { groupBy } from "../../../base/index.ts";
import { splitMessageType, splitPropertyKey } from "../../../messages/index.ts";
import { flatten, type DocumentType, type Schema } from "../../../schemas/index.ts";
import { xsdNamespace } from "../../../xml/index.ts";
import type { CorrelationSet, Label, Process, Receive, Send } from "../../model.ts";
import { namespaces } from "../names.ts";
import { list, Names, tag, type Tag } from "./tags.ts";

export type Lose = (shape: Label, what: string) => void;
export type FindDocument = (messageType: string) => DocumentType | undefined;

/** The messages of an operation, by their names in the WSDL. */
type Sides = { input?: string; output?: string; readonly faults: Map<string, string> };

/** What the activity for a send or a receive says. */
interface Exchange {
  readonly attributes: { readonly partnerLink: string; readonly operation: string };
  readonly faultName: string | undefined;
  readonly variable: string;
  readonly correlations: readonly Tag[];
}

/** What an exported process declares, and its WSDL, gathered from its sends and receives. */
export class ExportedContract {
  readonly #process: Process;
  readonly #findDocument: FindDocument;
  readonly #lose: Lose;
  readonly #names = { links: new Names<string>(), messages: new Names<string>(), properties: new Names<string>() };
  readonly #variableNames = new Names<string>();
  readonly #setNames = new Names<number>();
  readonly #links = new Map<string, { isOwn: boolean; operations: Map<string, Sides> }>();
  /** These five go by their names. */
  readonly #messages = new Map<string, Tag>();
  readonly #variables = new Map<string, Tag>();
  readonly #sets = new Map<string, Tag>();
  readonly #properties = new Map<string, Tag>();
  readonly #aliases = new Map<string, Tag>();
  readonly #prefixes = new Map<string, string>();
  readonly #schemas = new Set<Schema>();

  constructor(process: Process, findDocument: FindDocument, lose: Lose) {
    this.#process = process;
    this.#findDocument = findDocument;
    this.#lose = lose;
  }

  exchange(shape: Send | Receive): Exchange {
    const { port, role, carries } = shape;
    const { owner, name } = port.settings.name;
    const partnerLink = this.#names.links.of(`${owner} ${name}`, name);
    const isOwn = (shape.kind === "receive") !== (role === "response");
    if (!this.#links.has(partnerLink)) this.#addLink(partnerLink, isOwn, shape);
    const { operations } = this.#links.get(partnerLink)!;
    const operation = shape.operation.replace(/[^\p{L}\d_.-]+/gu, "_");
    const sides = operations.get(operation) ?? operations.set(operation, { faults: new Map() }).get(operation)!;
    const message = this.#message(shape);
    if (carries?.fault) sides.faults.set(carries.fault, message);
    else if ((sides[role === "response" ? "output" : "input"] ??= message) !== message)
      this.#lose(shape, `${name} carries several types of message, and its operation is given only the first.`);

    const variable = carries?.variable && this.#variableNames.of(`${carries.variable} ${message}`, carries.variable);
    if (variable) this.#variables.set(variable, tag("variable", { name: variable, messageType: `tns:${message}` }));
    else this.#lose(shape, "Which variable holds the message.");
    const uses = [
      ...shape.initializes.map((set) => [set, "yes"] as const),
      ...shape.follows.map((set) => [set, "no"] as const),
    ];
    return {
      attributes: { partnerLink, operation },
      faultName: carries?.fault && `tns:${carries.fault}`,
      variable: variable ?? "##opaque",
      correlations: uses.map(([set, initiate]) =>
        tag("correlation", { set: this.#set(set, message, shape), initiate }),
      ),
    };
  }

  get declarations(): (Tag | undefined)[] {
    const links = Array.from(this.#links, ([name, { isOwn }]) =>
      tag("partnerLink", { name, partnerLinkType: `tns:${name}Link`, [isOwn ? "myRole" : "partnerRole"]: "provider" }),
    );
    return [
      list("partnerLinks", links),
      list("variables", [...this.#variables.values()]),
      list("correlationSets", [...this.#sets.values()]),
    ];
  }

  /** Plain XSD, by the names of the files, with the namespace of each schema's main one. */
  schemaFiles(stem: string): { name: string; text: string; main: Schema | undefined }[] {
    return [...this.#schemas].flatMap((schema, place) => {
      const local = (text: string): string => text.replace(/waybill:\/(?=\d+\.xsd)/g, `${stem}.${place + 1}.`);
      return Array.from(flatten(schema.file), ([name, text], at) => ({
        name: local(name),
        text: local(text),
        main: at === 0 ? schema : undefined,
      }));
    });
  }

  wsdl(name: string, targetNamespace: string): Tag {
    // Many tools read only the first import of a namespace, so the schemas of each are included in one.
    const mains = this.schemaFiles(name).filter(({ main }) => main);
    const schemas = Array.from(
      groupBy(mains, ({ main }) => main!.targetNamespace),
      ([namespace, files]) =>
        tag(
          "xs:schema",
          { targetNamespace: namespace || undefined },
          ...files.map((file) => tag("xs:include", { schemaLocation: file.name })),
        ),
    );
    const use = (side: string, message: string | undefined, fault?: string): Tag | undefined =>
      message === undefined ? undefined : tag(side, { name: fault, message: `tns:${message}` });
    const portTypes = Array.from(this.#links, ([link, { operations }]) => [
      tag(
        "portType",
        { name: link },
        ...Array.from(operations, ([operation, { input, output, faults }]) =>
          tag(
            "operation",
            { name: operation },
            use("input", input),
            use("output", output),
            ...Array.from(faults, ([fault, message]) => use("fault", message, fault)),
          ),
        ),
      ),
      tag(
        "plnk:partnerLinkType",
        { name: `${link}Link` },
        tag("plnk:role", { name: "provider", portType: `tns:${link}` }),
      ),
    ]);
    const attributes = {
      name,
      targetNamespace,
      "xmlns:wsdl": namespaces.wsdl,
      "xmlns:tns": targetNamespace,
      "xmlns:xs": xsdNamespace,
      "xmlns:plnk": "http://docs.oasis-open.org/wsbpel/2.0/plnktype",
      "xmlns:vprop": "http://docs.oasis-open.org/wsbpel/2.0/varprop",
      ...Object.fromEntries(Array.from(this.#prefixes, ([namespace, prefix]) => [`xmlns:${prefix}`, namespace])),
    };
    // With no default namespace, the name of an element that has none can be written.
    const prefixed = (each: Tag): Tag => ({
      ...each,
      name: each.name.includes(":") ? each.name : `wsdl:${each.name}`,
      content: each.content.map((item) => (typeof item === "string" ? item : prefixed(item))),
    });
    return prefixed(
      tag(
        "definitions",
        attributes,
        ...this.#properties.values(),
        ...this.#aliases.values(),
        ...portTypes.map(([, linkType]) => linkType),
        list("types", schemas),
        ...this.#messages.values(),
        ...portTypes.map(([portType]) => portType),
      ),
    );
  }

  #addLink(link: string, isOwn: boolean, shape: Send | Receive): void {
    this.#links.set(link, { isOwn, operations: new Map() });
    const { owner, name } = shape.port.settings.name;
    const { binding = "later" } = this.#process.ports.find((port) => port.owner === owner && port.name === name) ?? {};
    const kind = typeof binding === "string" ? binding : "fixed";
    if (kind !== "later") this.#lose(shape, `The ${kind} binding of the port ${name}. It is an ordinary partner link.`);
    if (shape.port.settings.notifies) this.#lose(shape, `The delivery notifications of the port ${name}.`);
  }

  #message(shape: Send | Receive): string {
    const type = shape.carries?.messageType;
    const { namespace, local } = splitMessageType(type ?? "Any");
    const name = this.#names.messages.of(type ?? "", `${local}Message`);
    const schema = type === undefined ? undefined : this.#findDocument(type)?.schema;
    if (schema) this.#schemas.add(schema);
    else this.#lose(shape, type ? `The structure of ${type}, which has no XML schema.` : "The type of the message.");
    if (shape.carries?.hasMoreParts) this.#lose(shape, "The parts of the message other than its body.");
    if (namespace && !this.#prefixes.has(namespace)) this.#prefixes.set(namespace, `m${this.#prefixes.size + 1}`);
    const content = schema
      ? { element: namespace ? `${this.#prefixes.get(namespace)}:${local}` : local }
      : { type: "xs:anyType" };
    this.#messages.set(name, tag("message", { name }, tag("part", { name: "body", ...content })));
    return name;
  }

  #set(set: CorrelationSet, message: string, shape: Send | Receive): string {
    const name = this.#setNames.of(set.variable, set.name);
    const type = shape.carries?.messageType;
    const promotions = (type === undefined ? undefined : this.#findDocument(type))?.promotions;
    const properties = set.properties.map((key) => {
      const property = this.#names.properties.of(key, splitPropertyKey(key).name);
      this.#properties.set(property, tag("vprop:property", { name: property, type: "xs:string" }));
      const steps = promotions?.find((promotion) => promotion.property.key === key)?.steps.slice(1);
      const path = steps?.map(
        ({ attribute, name: local, position }) =>
          `${attribute ? "@" : ""}*${local ? `[local-name()='${local}']` : ""}${position ? `[${position}]` : ""}`,
      );
      const alias = { propertyName: `tns:${property}`, messageType: `tns:${message}`, part: "body" };
      if (path)
        this.#aliases.set(
          `${property} ${message}`,
          tag("vprop:propertyAlias", alias, tag("vprop:query", {}, path.join("/") || ".")),
        );
      else this.#lose(shape, `Where ${key} is found: it is no field of the message, so it has no property alias.`);
      return `tns:${property}`;
    });
    this.#sets.set(name, tag("correlationSet", { name, properties: properties.join(" ") }));
    return name;
  }
}
