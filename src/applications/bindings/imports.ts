import { mergeLayers } from "../settings/layers.ts";
import { childOf, entriesOf, keepEntries, mapEntries, type Setting } from "../settings/setting.ts";

const replacedWhole = ["sendPorts", "sendPortGroups"];

/**
 * Imports bindings as BizTalk does. What the file names is overwritten, and the rest stays: a receive port keeps the
 * locations that the file leaves out, and an orchestration what a binding file cannot say.
 */
export function importedOver(base: Setting, imported: Setting): Setting {
  const defines = (collection: string, name: string): boolean => entriesOf(childOf(imported, collection)).has(name);
  const locations = new Set(
    [...entriesOf(childOf(imported, "receivePorts")).values()].flatMap((port) => [
      ...entriesOf(childOf(port, "locations")).keys(),
    ]),
  );
  const receivePort = (name: string, port: Setting): Setting =>
    mapEntries(
      keepEntries(port, (key) => key === "locations" || !defines("receivePorts", name)),
      (key, child) => (key === "locations" ? keepEntries(child, (location) => !locations.has(location)) : child),
    );
  const party = (name: string, setting: Setting): Setting => {
    const aliases = entriesOf(childOf(childOf(childOf(imported, "parties"), name), "aliases"));
    return keepEntries(setting, (key) => key !== "aliases" || aliases.size === 0);
  };
  const remaining = mapEntries(base, (collection, entries) => {
    if (collection === "receivePorts") return mapEntries(entries, receivePort);
    if (collection === "parties") return mapEntries(entries, party);
    return replacedWhole.includes(collection) ? keepEntries(entries, (name) => !defines(collection, name)) : entries;
  });
  return mergeLayers([remaining, keepEntries(imported, (key) => key !== "name")]);
}
