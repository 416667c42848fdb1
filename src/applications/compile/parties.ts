import {
  asThumbprint,
  Directory,
  partyName,
  partySchema,
  sendPortsOf,
  thumbprintOf,
  type Party,
} from "../../parties/index.ts";
import type { DeclaredParty } from "../application.ts";
import { settingsFile } from "../settings/files.ts";
import { childOf, entriesOf, leavesOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import type { Scope } from "./scope.ts";
import { unitsOf, type Unit } from "./unit.ts";

export function compileParties(settings: Setting, scope: Scope): DeclaredParty[] {
  const portNames = [...entriesOf(childOf(settings, "sendPorts")).keys()];
  const declared = unitsOf(settings, "parties", "Party").map((unit) => ({
    unit,
    party: partyOf(unit, portNames, scope),
  }));
  for (const { alias, parties } of new Directory(declared.flatMap(({ party }) => party ?? [])).clashes) {
    const { unit } = declared.find(({ party }) => party?.name === parties[1])!;
    unit.report("invalid", "party.alias-taken", `Party "${parties[0]}" has the ${alias} too. Give it to only one.`);
  }
  return declared.flatMap(({ unit, party }) =>
    scope.verdicts.admit(unit) && party ? { ...party, storable: storable(unit, party) } : [],
  );
}

function storable({ name, setting }: Unit, party: Party): Party {
  return leavesOf(setting).some(([, { filled }]) => filled) ? { name, ...partySchema.parse({}) } : party;
}

function partyOf(unit: Unit, portNames: readonly string[], { library }: Scope): Party | undefined {
  const written = unit.read(partySchema);
  const badName = partyName.safeParse(unit.name).error?.issues[0];
  if (badName) unit.report("invalid", "settings.bad-name", badName.message);
  if (written === undefined) return undefined;
  const certificates = written.certificates.flatMap((one, index) => {
    const path = library.sources.findFile(one, settingsFile);
    if (path === undefined && /\.\w+$/.test(one)) {
      unit.report("invalid", "file.missing", `There is no file ${one}.`, "certificates", index);
      return [];
    }
    const read = (): string => asThumbprint(one) ?? thumbprintOf(path === undefined ? one : library.sources.read(path));
    return unit.attempt(["certificates", index], read) ?? [];
  });
  const party = { ...written, name: unit.name, certificates };
  // Only a warning, as a party outlives applications, and its port may be another's.
  for (const port of sendPortsOf(party).filter((name) => !portNames.includes(name)))
    unit.report(
      "warning",
      "party.unknown-port",
      `This application has no send port "${port}".${suggestion(port, portNames)}`,
    );
  return party;
}
