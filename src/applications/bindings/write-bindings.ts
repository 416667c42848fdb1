import { builtInAdapters } from "../../adapters/index.ts";
import { groupBy, unlessRefused } from "../../base/index.ts";
import { parseFilter, type Filter } from "../../messages/index.ts";
import type { Party } from "../../parties/index.ts";
import { parseElement, XmlWriter, xsiNamespace, type XmlElement } from "../../xml/index.ts";
import type { PortBinding } from "../application.ts";
import type { Bundle } from "../bundle.ts";
import { partKey, type Outline, type Part } from "../outline.ts";
import { isSettingsFile } from "../settings/files.ts";
import { defaultHost, sendPortSchema } from "../settings/schema.ts";
import { childOf, entriesOf, plainOf, textOf, type Setting } from "../settings/setting.ts";
import { stockPipelineNamespace } from "../settings/spelling.ts";
import { comparableParts, writtenSettings } from "../written-settings.ts";
import { part as partOf } from "./elements.ts";
import { trackingBits } from "./binding-file.ts";
import { extensionElement } from "./extension.ts";
import { operatorsByCode } from "./filters.ts";
import { lostOf } from "./lost-settings.ts";
import { writeParties } from "./write-parties.ts";

export interface ExportedApplication {
  readonly name: string;
  /** Without passwords, as the store keeps it. */
  readonly bundle: Bundle;
  readonly outline: Outline;
  /** Those to export, as they stand now. */
  readonly parts: readonly Part[];
  readonly portBindings: readonly PortBinding[];
}

/** By `partKey`, the settings that the standard elements do not carry. */
type Extensions = ReadonlyMap<string, object>;

interface Item extends Part {
  readonly application: ExportedApplication;
  readonly setting: Setting;
}

const stockPipelines = /^(PassThru|XML)(Receive|Transmit)$/;
const serviceStates: Readonly<Record<string, string>> = { started: "Started", stopped: "Enlisted" };
const references = { "receive port": "ReceivePortRef", "send port": "SendPortRef", group: "DistributionListRef" };
const scheduleElement = /^Schedule|(ServiceWindowEnabled|(From|To)Time|(Start|End)Date(Enabled)?)$/;
/** Capabilities that tell an in-process receive adapter from an isolated one. */
const capabilities = { inProcess: "11", isolated: "3" };

/** The file is written twice: what reading the first loses goes into the extension elements of the second. */
export function writeBindings(applications: readonly ExportedApplication[], parties: readonly Party[] = []): string {
  const items = applications.flatMap((application) => {
    const written = comparableParts(writtenSettings(application.bundle));
    return application.parts.flatMap((part): Item[] => {
      const setting = written.get(partKey(part));
      return setting ? [{ ...part, application, setting }] : [];
    });
  });
  const files = new Map([["bindings.xml", Buffer.from(new BindingWriter(items, new Map()).write([]))]]);
  const carried = comparableParts(writtenSettings({ files, bindings: "bindings.xml", env: undefined }));
  const extensions = items.map((item) => [partKey(item), lostOf(item.setting, carried.get(partKey(item)))] as const);
  return new BindingWriter(items, new Map(extensions)).write(parties);
}

/** A filter that BizTalk's format cannot hold is left to the extension. */
function filterIn(setting: Setting): Filter {
  const filter = unlessRefused(() => parseFilter(textOf(setting, "filter") ?? "", (key) => ({ key }))) ?? [];
  const fits = filter.flat().every(({ operator, type }) => operatorsByCode.includes(operator) && type !== "dateTime");
  return fits ? filter : [];
}

class BindingWriter {
  readonly #xml = new XmlWriter({ indent: "  " });
  readonly #items: readonly Item[];
  readonly #extensions: Extensions;
  readonly #originals = new Map<Buffer, Map<string, XmlElement>>();

  constructor(items: readonly Item[], extensions: Extensions) {
    this.#items = items;
    this.#extensions = extensions;
  }

  write(parties: readonly Party[]): string {
    const xml = this.#xml.declaration().start("BindingInfo", {
      "xmlns:xsi": xsiNamespace,
      Assembly: "Microsoft.BizTalk.Deployment, Version=3.0.1.0, Culture=neutral, PublicKeyToken=31bf3856ad364e35",
      Version: "3.5.1.0",
    });
    const collection = (name: string, kind: Part["kind"], write: (item: Item) => void): void => {
      xml.start(name);
      for (const item of this.#items) if (item.kind === kind) write(item);
      xml.end();
    };
    xml.start("ModuleRefCollection");
    const services = this.#items.filter(({ kind }) => kind === "orchestration");
    for (const [assembly, items] of groupBy(services, ({ application, name }) => assemblyOf(application, name))) {
      xml.start("ModuleRef", { Name: assembly }).start("Services");
      for (const item of items) this.#service(item);
      xml.end().end();
    }
    xml.end();
    collection("SendPortCollection", "sendPort", (item) => this.#sendPort(item));
    collection("DistributionListCollection", "sendPortGroup", (item) => this.#group(item));
    collection("ReceivePortCollection", "receivePort", (item) => this.#receivePort(item));
    writeParties(xml, parties);
    return `${xml.end().take()}\n`;
  }

  #service(item: Item): void {
    const { name, state = "", application } = item;
    const xml = this.#xml;
    xml.start("Service", { Name: name, State: serviceStates[state] ?? "Unenlisted" }).start("Ports");
    const written = entriesOf(childOf(item.setting, "ports"));
    for (const port of written.keys()) {
      const kind = application.portBindings.find((one) => one.owner === name && one.name === port)?.kind ?? "send port";
      xml.start("Port", { Name: port });
      xml
        .start(references[kind], { Name: textOf(childOf(item.setting, "ports"), port) })
        .end()
        .end();
    }
    xml.end();
    this.#handler("Host", item, "Trusted");
    this.#extension(item).end();
  }

  #sendPort(item: Item): void {
    const { name, setting, twoWay = false, state } = item;
    const dynamic = isOn(setting, "dynamic");
    const xml = this.#xml.start("SendPort", {
      Name: name,
      IsStatic: String(!dynamic),
      IsTwoWay: String(twoWay),
      State: state === "started" ? undefined : state,
    });
    this.#pipeline("TransmitPipeline", "SendPipelineData", setting, "pipeline", "PassThruTransmit");
    if (!dynamic) this.#transport("PrimaryTransport", item, setting);
    const backup = childOf(setting, "backup");
    if (backup?.value) this.#transport("SecondaryTransport", { ...item, address: undefined }, backup);
    if (twoWay) this.#pipeline("ReceivePipeline", "ReceivePipelineData", setting, "replyPipeline", "PassThruReceive");
    this.#filter(filterIn(item.setting));
    const ordered = childOf(setting, "ordered");
    if (isOn(setting, "ordered") || entriesOf(ordered).size > 0) {
      const stops = childOf(ordered, "stopOnFailure") === undefined || isOn(ordered, "stopOnFailure");
      xml.element("OrderedDelivery", "true").element("StopSendingOnFailure", String(stops));
    }
    this.#scalar("Priority", setting, "priority");
    this.#common(item, "InboundTransforms").end();
  }

  #transport(element: string, item: Item, setting: Setting): void {
    const xml = this.#xml.start(element);
    this.#adapter(item, setting, "", (port) => partOf(port, element));
    const retry = childOf(setting, "retry");
    this.#scalar("RetryCount", retry, "count");
    const minutes = /^(\d+)m$/.exec(textOf(retry, "interval") ?? "")?.[1];
    if (minutes) xml.element("RetryInterval", minutes);
    if (element === "PrimaryTransport") this.#handler("SendHandler", item, "HostTrusted");
    xml.end();
  }

  #group(item: Item): void {
    const { name, state, members = [] } = item;
    const xml = this.#xml.start("DistributionList", { Name: name, State: state === "started" ? undefined : state });
    xml.start("SendPorts");
    for (const member of members) xml.start("SendPortRef", { Name: member }).end();
    xml.end();
    this.#filter(filterIn(item.setting));
    xml.element("ApplicationName", item.application.name);
    this.#extension(item).end();
  }

  #receivePort(port: Item): void {
    const { name, twoWay = false } = port;
    const xml = this.#xml.start("ReceivePort", { Name: name, IsTwoWay: String(twoWay) }).start("ReceiveLocations");
    for (const item of this.#items.filter((one) => one.kind === "receiveLocation" && one.port === name)) {
      const { setting } = item;
      xml.start("ReceiveLocation", { Name: item.name });
      this.#adapter(item, setting, "ReceiveLocation", (location) => location);
      this.#pipeline("ReceivePipeline", "ReceivePipelineData", setting, "pipeline", "PassThruReceive");
      if (twoWay) this.#pipeline("SendPipeline", "SendPipelineData", setting, "replyPipeline", "PassThruTransmit");
      xml.element("Enable", String(item.state === "enabled"));
      this.#handler("ReceiveHandler", item, "HostTrusted");
      this.#extension(item).end();
    }
    xml.end();
    this.#common(port, "OutboundTransforms").end();
  }

  /** An adapter's options, and the schedule, are given back as the binding file that they came from has them. */
  #adapter(item: Item, setting: Setting, prefix: string, within: (owner: XmlElement) => XmlElement | undefined): void {
    const xml = this.#xml;
    const owner = this.#original(item, childOf(setting, "adapter")?.place.file);
    const original = owner && within(owner);
    const isOverlaid = [...entriesOf(setting)].some(
      ([key, { place }]) => !(key in sendPortSchema.shape) && key !== "enabled" && isSettingsFile(place.file ?? ""),
    );
    const address = textOf(setting, "url") ?? textOf(setting, "route") ?? item.address ?? textOf(setting, "folder");
    xml.element("Address", (isOverlaid ? undefined : partOf(original, "Address")?.text) ?? address ?? "");
    if (original) {
      const isCarried = ({ local }: XmlElement): boolean =>
        /TransportType(Data)?$/.test(local) ||
        (childOf(setting, "schedule") !== undefined && scheduleElement.test(local));
      for (const element of original.children.filter(isCarried)) xml.copy(element, []);
      return;
    }
    const name = textOf(setting, "adapter") ?? "";
    const adapter = builtInAdapters.find((one) => one.name === name.toLowerCase());
    xml.start(`${prefix}TransportType`, { Name: adapter?.transportTypes?.[0] ?? name }).end();
  }

  #original({ kind, name, application }: Item, file: string | undefined): XmlElement | undefined {
    const bytes = file === undefined || isSettingsFile(file) ? undefined : application.bundle.files.get(file);
    if (bytes === undefined) return undefined;
    if (!this.#originals.has(bytes)) {
      const all = parseElement(bytes).descendants();
      this.#originals.set(bytes, new Map(all.map((one) => [`${one.local} ${one.attribute("Name")}`, one])));
    }
    return this.#originals.get(bytes)!.get(`${kind === "sendPort" ? "SendPort" : "ReceiveLocation"} ${name}`);
  }

  #pipeline(element: string, dataElement: string, setting: Setting, key: string, passThrough: string): void {
    const written = textOf(setting, key) ?? passThrough;
    const full = stockPipelines.test(written) ? stockPipelineNamespace + written : written;
    const [name, ...assembly] = full.split(",");
    this.#xml.start(element, { Name: name, FullyQualifiedName: assembly.length > 0 ? full : undefined }).end();
    this.#scalar(dataElement, setting, `${key}Data`);
  }

  #filter(filter: Filter): void {
    if (filter.length === 0) return;
    const xml = new XmlWriter().start("Filter");
    for (const tests of filter) {
      xml.start("Group");
      for (const { property, operator, value } of tests) {
        const Value = operator === "exists" ? undefined : String(value);
        xml
          .start("Statement", { Property: property, Operator: String(operatorsByCode.indexOf(operator)), Value })
          .end();
      }
      xml.end();
    }
    this.#xml.element("Filter", xml.end().take());
  }

  #common(item: Item, replyMaps: string): XmlWriter {
    const { setting, application } = item;
    const xml = this.#xml;
    const tracking = Object.entries(trackingBits).reduce(
      (sum, [key, bits]) => sum + (isOn(setting, key) ? bits : 0),
      0,
    );
    if (tracking > 0) xml.element("Tracking", String(tracking));
    for (const [element, key] of Object.entries({ Transforms: "maps", [replyMaps]: "replyMaps" })) {
      const maps = childOf(setting, key);
      if (!maps?.value) continue;
      xml.start(element);
      for (const map of plainOf(maps) as string[])
        xml.start("Transform", { FullName: map.split(",")[0], AssemblyQualifiedName: map }).end();
      xml.end();
    }
    this.#scalar("RouteFailedMessage", setting, "routeFailedMessages");
    xml.element("ApplicationName", application.name);
    return this.#extension(item);
  }

  #handler(element: string, { host = defaultHost, application }: Item, trustAttribute: string): void {
    if (host === defaultHost) return;
    const { trusted = false, isolated = false } = application.outline.hosts.find(({ name }) => name === host) ?? {};
    this.#xml.start(element, { Name: host, [trustAttribute]: String(trusted) });
    if (element === "ReceiveHandler")
      this.#xml
        .start("TransportType", { Capabilities: isolated ? capabilities.isolated : capabilities.inProcess })
        .end();
    this.#xml.end();
  }

  #scalar(element: string, setting: Setting | undefined, key: string): void {
    const value = childOf(setting, key)?.value;
    if (value !== undefined && typeof value !== "object") this.#xml.element(element, String(value));
  }

  #extension(item: Item): XmlWriter {
    const lost = this.#extensions.get(partKey(item)) ?? {};
    return Object.keys(lost).length === 0 ? this.#xml : this.#xml.element(extensionElement, JSON.stringify(lost));
  }
}

export function assemblyOf(
  { name, outline }: Pick<ExportedApplication, "name" | "outline">,
  orchestration: string,
): string {
  return outline.artifacts.find((artifact) => artifact.name === orchestration)?.assembly ?? name;
}

function isOn(setting: Setting | undefined, key: string): boolean {
  const value = childOf(setting, key)?.value;
  return value === true || (typeof value === "string" && /^(true|1|yes|on)$/i.test(value));
}
