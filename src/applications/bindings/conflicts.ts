import { isDeepStrictEqual } from "node:util";
import { describePlace, type Finding } from "../../base/index.ts";
import { childOf, entriesOf, plainOf, type Setting } from "../settings/setting.ts";

/** One finding for each binding file that defines a port, location or group otherwise than an earlier file does. */
export function conflictsAmong(files: readonly Setting[]): Finding[] {
  const defined = new Map<string, Setting>();
  return files.flatMap((file) => {
    let conflict: Finding | undefined;
    for (const [subject, definition] of definitionsIn(file)) {
      const earlier = defined.get(subject);
      if (earlier === undefined) defined.set(subject, definition);
      else if (earlier.place.file !== file.place.file && !isDeepStrictEqual(plainOf(earlier), plainOf(definition))) {
        const message = `${subject} is defined differently at ${describePlace(earlier.place)}. Choose one binding file with --bindings.`;
        conflict ??= { code: "bindings.conflict", kind: "invalid", message, ...definition.place };
      }
    }
    return conflict ?? [];
  });
}

function* definitionsIn(file: Setting): Iterable<[string, Setting]> {
  for (const [name, port] of entriesOf(childOf(file, "receivePorts"))) {
    yield [`Receive port "${name}"`, port];
    // A location under two ports differs in its port.
    for (const [location, { place }] of entriesOf(childOf(port, "locations")))
      yield [`Receive location "${location}"`, { value: name, place }];
  }
  for (const [name, port] of entriesOf(childOf(file, "sendPorts"))) yield [`Send port "${name}"`, port];
  for (const [name, group] of entriesOf(childOf(file, "sendPortGroups"))) yield [`Send port group "${name}"`, group];
}
