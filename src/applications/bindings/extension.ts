import { WaybillError, type Place } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { mergeLayers } from "../settings/layers.ts";
import type { Scalar, Setting } from "../settings/setting.ts";

/** Holds, as JSON, the settings of a port that BizTalk's format has no place for. */
export const extensionElement = "WaybillSettings";

const collections: ReadonlyMap<string, string> = new Map([
  ["ReceivePort", "receivePorts"],
  ["ReceiveLocation", "locations"],
  ["SendPort", "sendPorts"],
  ["DistributionList", "sendPortGroups"],
  ["Service", "orchestrations"],
]);

/** The settings that were read from a binding file, with those of its extension elements laid over them. */
export function withExtensions(root: XmlElement, settings: Setting): Setting {
  const layers = root.descendants(extensionElement).map((extension) => {
    let data = dataIn(extension);
    for (let owner = extension.parent; owner; owner = owner.parent) {
      const collection = collections.get(owner.local);
      if (collection) data = { [collection]: { [owner.attribute("Name") ?? ""]: data } };
    }
    return settingAt(data, extension.place);
  });
  return layers.length === 0 ? settings : mergeLayers([settings, mergeLayers(layers)]);
}

function dataIn(extension: XmlElement): unknown {
  try {
    return JSON.parse(extension.text);
  } catch {
    // The parser's message may quote a password.
    const message = `${extensionElement} must hold a JSON object.`;
    throw new WaybillError("bindings.malformed", { message, ...extension.place });
  }
}

/** Unlike `settingOf` it keeps a null, which removes a setting. */
function settingAt(data: unknown, place: Place): Setting {
  if (Array.isArray(data)) return { value: data.map((item) => settingAt(item, place)), place };
  if (typeof data !== "object" || data === null) return { value: data as Scalar, place };
  return { value: new Map(Object.entries(data).map(([key, child]) => [key, settingAt(child, place)])), place };
}
