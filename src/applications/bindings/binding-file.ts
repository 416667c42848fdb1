import { type Place, WaybillError, type Finding } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import { Placed, settingOf, type Setting } from "../settings/setting.ts";
import { isTrue, part, parts, refusal, text, value } from "./elements.ts";
import { withExtensions } from "./extension.ts";
import { filterOf } from "./filters.ts";
import { partiesOf } from "./parties.ts";
import { scheduleOf } from "./schedules.ts";
import { adapterSettingsOf, type Translation } from "./transports.ts";

/** Of `Tracking`: before and after each of the two pipelines. */
export const trackingBits = { trackBodies: 0x0f, trackProperties: 0xf0 };
const receiveIsCreatableBit = 0b1000;
const states: ReadonlyMap<string, string> = new Map(
  Object.entries({
    1: "unenlisted",
    2: "stopped",
    3: "started",
    unbound: "unenlisted",
    bound: "unenlisted",
    enlisted: "stopped",
  }),
);
const authentications: ReadonlyMap<string, string> = new Map(
  Object.entries({
    0: "accept",
    1: "drop",
    2: "suspend",
    NotRequired: "accept",
    RequiredDropMessage: "drop",
    RequiredKeepMessage: "suspend",
  }),
);

interface Translated {
  readonly value: Setting;
  readonly findings: readonly Finding[];
}

/** A BizTalk binding file as the settings that waybill.yaml would hold. */
export function readBindings(bytes: Buffer, file: string, translation: Translation): Translated {
  return new BindingReader(translation).read(parseElement(bytes, { file }));
}

export function checkIsBindings(root: XmlElement): void {
  if (root.is("BindingInfo")) return;
  const message = `This is not a binding file: its root is ${root.local}, not BindingInfo.`;
  throw new WaybillError("bindings.not-bindings", { message, ...root.place });
}

/** Where a binding file names a host, by its name. */
export function hostsNamedIn(bytes: Buffer, file: string): Map<string, Place> {
  const root = parseElement(bytes, { file });
  const uses = ["ReceiveHandler", "SendHandler", "Host"].flatMap((name) => root.descendants(name));
  return new Map(uses.flatMap((use) => (use.attribute("Name") ? [[use.attribute("Name")!, use.place]] : [])));
}

class BindingReader {
  readonly #translation: Translation;
  readonly #hosts = new Map<string, { isolated: boolean; trusted: boolean }>();

  constructor(translation: Translation) {
    this.#translation = translation;
  }

  read(root: XmlElement): Translated {
    checkIsBindings(root);
    const receivePorts = parts(root, "ReceivePortCollection", "ReceivePort");
    const sendPorts = parts(root, "SendPortCollection", "SendPort");
    const services = parts(root, "ModuleRefCollection", "ModuleRef").flatMap((module) =>
      parts(module, "Services", "Service"),
    );
    const settings = {
      name: [...receivePorts, ...sendPorts].map((port) => text(port, "ApplicationName")).find(Boolean),
      receivePorts: byName(receivePorts, (port) => this.#receivePort(port)),
      sendPorts: byName(sendPorts, (port) => this.#sendPort(port)),
      sendPortGroups: byName(parts(root, "DistributionListCollection", "DistributionList"), (group) => ({
        filter: filterOf(group),
        state: stateOf(group),
        members: parts(group, "SendPorts", "SendPortRef").map(
          (member) => new Placed(member.attribute("Name"), member.place),
        ),
      })),
      // Two versions of one orchestration may stand side by side.
      orchestrations: new Map(
        services
          .filter((service) => service.attribute("Name"))
          .map((service) => [service.attribute("Name")!, new Placed(this.#orchestration(service), service.place)]),
      ),
      parties: partiesOf(root, services),
      hosts: this.#hosts,
    };
    return {
      value: withExtensions(root, settingOf(settings, root.place)),
      findings: [],
    };
  }

  #orchestration(service: XmlElement): object {
    const ports = parts(service, "Ports", "Port").flatMap((port) => {
      const reference = ["ReceivePortRef", "SendPortRef", "DistributionListRef"]
        .map((kind) => part(port, kind))
        .find((element) => element?.attribute("Name"));
      return reference ? [[requiredName(port), new Placed(reference.attribute("Name"), reference.place)] as const] : [];
    });
    return { state: stateOf(service), runOn: this.#host(part(service, "Host")), ports: new Map(ports) };
  }

  #receivePort(port: XmlElement): object {
    const twoWay = isTrue(port.attribute("IsTwoWay"));
    return {
      ...commonSettings(port, "OutboundTransforms"),
      unknownSenders: value(port, "Authentication", (written) => authentications.get(written) ?? written),
      locations: byName(parts(port, "ReceiveLocations", "ReceiveLocation"), (location) => ({
        ...adapterSettingsOf(location, "receive", this.#translation),
        enabled: value(location, "Enable"),
        runOn: this.#host(part(location, "ReceiveHandler")),
        ...pipelineOf("pipeline", location, "ReceivePipeline", "ReceivePipelineData"),
        // BizTalk 2004 gives the reply's pipeline to the port.
        ...(twoWay && pipelineOf("replyPipeline", port, "TransmitPipeline", "SendPipelineData")),
        ...(twoWay && pipelineOf("replyPipeline", location, "SendPipeline", "SendPipelineData")),
        schedule: scheduleOf(location, "ReceiveLocation"),
        encryptionCert: certificateRefusal(location),
      })),
    };
  }

  #sendPort(port: XmlElement): object {
    const dynamic = !isTrue(port.attribute("IsStatic") ?? "true");
    const primary = part(port, "PrimaryTransport");
    const secondary = part(port, "SecondaryTransport");
    const hasBackup = !dynamic && secondary !== undefined && text(secondary, "Address") !== undefined;
    const ordered = [port, primary].some((owner) => isTrue(text(owner, "OrderedDelivery")));
    return {
      ...commonSettings(port, "InboundTransforms"),
      filter: filterOf(port),
      state: stateOf(port),
      runOn: this.#host(part(primary, "SendHandler")),
      ...(dynamic ? { dynamic } : primary && this.#transport(primary)),
      backup: hasBackup ? new Placed(this.#transport(secondary), secondary.place) : undefined,
      ...pipelineOf("pipeline", port, "TransmitPipeline", "SendPipelineData"),
      ...(isTrue(port.attribute("IsTwoWay")) &&
        pipelineOf("replyPipeline", port, "ReceivePipeline", "ReceivePipelineData")),
      ordered: ordered && {
        by: dynamic ? "BTS.OutboundTransportLocation" : undefined,
        stopOnFailure: isTrue(text(port, "StopSendingOnFailure")),
      },
      priority: value(port, "Priority"),
      encryptionCert: certificateRefusal(port),
    };
  }

  #transport(transport: XmlElement): object {
    return {
      ...adapterSettingsOf(transport, "send", this.#translation),
      retry: {
        count: value(transport, "RetryCount"),
        interval: value(transport, "RetryInterval", (minutes) => `${minutes}m`),
      },
      schedule: scheduleOf(transport, ""),
    };
  }

  /** A file does not say that a host is isolated, but only such a host has adapters that BizTalk cannot create. */
  #host(handler: XmlElement | undefined): Placed | undefined {
    const name = handler?.attribute("Name");
    if (handler === undefined || !name) return undefined;
    const capabilities = Number(part(handler, "TransportType")?.attribute("Capabilities") ?? receiveIsCreatableBit);
    const isolated = handler.is("ReceiveHandler") && (capabilities & receiveIsCreatableBit) === 0;
    const trusted = isTrue(handler.attribute("HostTrusted") ?? handler.attribute("Trusted"));
    this.#hosts.set(name, { isolated: isolated && this.#hosts.get(name)?.isolated !== false, trusted });
    return new Placed(name, handler.place);
  }
}

function requiredName(element: XmlElement): string {
  const name = element.attribute("Name");
  if (name) return name;
  throw new WaybillError("bindings.bad-name", { message: `${element.local} has no Name.`, ...element.place });
}

function byName(elements: readonly XmlElement[], read: (element: XmlElement) => object): Map<string, Placed> {
  const entries = new Map<string, Placed>();
  for (const element of elements) {
    const name = requiredName(element);
    const earlier = entries.get(name)?.place.line;
    if (earlier !== undefined) {
      const message = `${element.local} "${name}" is already defined on line ${earlier}.`;
      throw new WaybillError("bindings.bad-name", { message, ...element.place });
    }
    entries.set(name, new Placed(read(element), element.place));
  }
  return entries;
}

function commonSettings(port: XmlElement, replyMaps: string): object {
  const twoWay = isTrue(port.attribute("IsTwoWay"));
  const mapsIn = (collection: string): Placed[] | undefined => {
    const maps = parts(port, collection, "Transform").map(
      (map) => new Placed(map.attribute("AssemblyQualifiedName") || map.attribute("FullName"), map.place),
    );
    return maps.length > 0 ? maps : undefined;
  };
  return {
    twoWay,
    maps: mapsIn("Transforms"),
    replyMaps: twoWay ? mapsIn(replyMaps) : undefined,
    routeFailedMessages: value(port, "RouteFailedMessage"),
    trackBodies: value(port, "Tracking", (flags) => (Number(flags) & trackingBits.trackBodies) !== 0),
    trackProperties: value(port, "Tracking", (flags) => (Number(flags) & trackingBits.trackProperties) !== 0),
  };
}

function pipelineOf(key: string, owner: XmlElement, name: string, dataName: string): object {
  const pipeline = part(owner, name);
  const typeName = pipeline?.attribute("FullyQualifiedName") || pipeline?.attribute("Name");
  if (pipeline === undefined || !typeName) return {};
  return { [key]: new Placed(typeName, pipeline.place), [`${key}Data`]: value(owner, dataName) };
}

/** BizTalk exports the state of an orchestration alone. Other tools add that of ports, by name or number. */
function stateOf(element: XmlElement): string | undefined {
  const written = ["State", "Status"]
    .map((name) => element.attribute(name) ?? text(element, name))
    .find(Boolean)
    ?.toLowerCase();
  return written === undefined || written === "default" ? undefined : (states.get(written) ?? written);
}

function certificateRefusal(owner: XmlElement): Placed | undefined {
  const certificate = part(owner, "EncryptionCert");
  if (!certificate?.attribute("ThumbPrint")) return undefined;
  const message =
    "EncryptionCert names a certificate in the Windows store, which is not supported. Give the encoder a certificate " +
    "file under `pipelineSettings` in waybill.yaml, and set `encryptionCert: null` there.";
  return refusal(certificate, "unsupported", "bindings.unsupported-certificate", message);
}
