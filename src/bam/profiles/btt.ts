import { errorAt, groupBy } from "../../base/index.ts";
import { propertyKey } from "../../messages/index.ts";
import { parseSteps, type Step } from "../../schemas/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { faultIn, meaningOf, required, rootOf } from "../definitions/elements.ts";
import { sqlTypes } from "../definitions/xml.ts";
import { defaultKeepMs, distinct, type Activity } from "../model.ts";
import type { Mapping, Point, Site, Source } from "./point.ts";

export interface Profile {
  /** The activity as the profile lists it. */
  readonly activity: Activity;
  readonly points: readonly Point[];
}

const roles: Readonly<Record<string, Mapping["role"]>> = {
  ...Object.fromEntries(Object.keys(sqlTypes).map((type) => [type, "item"])),
  traceid: "id",
  continuation: "continuation",
  continuationid: "continued",
  relationship: "related",
  documenturl: "document",
  documentreferenceurl: "document",
};

const property = (key: string): Source => ({ kind: "property", key });

const messageProperties: Readonly<Record<string, Source>> = {
  portstarttime: { kind: "start" },
  portendtime: { kind: "end" },
  portname: { kind: "service" },
  serviceid: { kind: "service" },
  instanceid: { kind: "instance" },
  serviceinstanceid: { kind: "instance" },
  messagesize: { kind: "size" },
  messageid: property("BTS.MessageID"),
  interchangeid: property("BTS.InterchangeID"),
  partyname: property("BTS.SourceParty"),
};

/** Reads a file of BizTalk's Tracking Profile Editor. It throws at the first fault. */
export function readProfile(bytes: Buffer, file: string): Profile {
  const root = rootOf(bytes, file, "TrackingProfile");
  const name = required(root, "Name");
  const dimensions = root.childrenNamed("Dimension");
  const items = dimensions.flatMap((dimension) => {
    const type = required(dimension, "DataType").toLowerCase();
    return Object.hasOwn(sqlTypes, type) ? { name: required(dimension, "Name"), type: sqlTypes[type]! } : [];
  });
  const placed = dimensions.flatMap((dimension) =>
    dimension.childrenNamed("DataLevel").flatMap((level) => {
      const role = meaningOf(dimension, required(dimension, "DataType"), roles);
      const mapping = { role, name: required(dimension, "Name"), source: sourceOf(level) };
      return sitesOf(level).map((site) => ({ site, mapping, at: level.place }));
    }),
  );
  const points = [...groupBy(placed, ({ site }) => JSON.stringify(site)).values()].map((all) => ({
    activity: name,
    site: all[0]!.site,
    at: all[0]!.at,
    mappings: all.map(({ mapping }) => mapping),
  }));
  const activity = { name, at: root.place, indexes: [], keepMs: defaultKeepMs, isImplied: true };
  return { activity: { ...activity, items: distinct(items, (item) => item.name) }, points };
}

function sitesOf(level: XmlElement): Site[] {
  const orchestration = level.attribute("OrchestrationReference");
  if (orchestration) {
    const shape = required(level, "ShapeID").replace(/[{}]/g, "").toLowerCase();
    return [{ orchestration, shape, assembly: level.attribute("TargetAssemblyName") }];
  }
  return level.childrenNamed("Port").map((port) => ({
    port: required(port, "Name"),
    direction: meaningOf(port, required(port, "Direction"), { receive: "receive", send: "send" } as const),
  }));
}

function sourceOf(level: XmlElement): Source {
  const type = required(level, "SourceTypeSelected");
  if (/shape$/i.test(type)) return { kind: "end" };
  if (/payload$/i.test(type)) {
    const [message, part] = [level.attribute("MessageName"), level.attribute("MessagePart")];
    stepsAt(level);
    return { kind: "payload", path: required(level, "XPath"), message, part };
  }
  if (/context property$/i.test(type)) {
    const { namespace = "", name } = stepsAt(level).at(-1)!;
    return property(propertyKey(namespace, name ?? required(level, "Name")));
  }
  if (/property$/i.test(type)) return meaningOf(level, required(level, "Name"), messageProperties);
  throw faultIn(level, `A value cannot come from "${type}".`, "Use a shape, a payload or a property.");
}

function stepsAt(level: XmlElement): Step[] {
  try {
    return parseSteps(required(level, "XPath"));
  } catch (error) {
    throw errorAt(error, level.place);
  }
}
