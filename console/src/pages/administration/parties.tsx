import { Handshake, Pencil, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, useApi, type Item } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import {
  Card,
  counted,
  DialogButton,
  Empty,
  Field,
  FilterBar,
  Loaded,
  matches,
  Note,
  Notice,
  Page,
  RemoveButton,
  Table,
  TextFilter,
  useFilters,
  type Fields,
} from "../../ui/index.ts";

type Party = Item<"GET /parties">;

export default function PartiesPage(): ReactNode {
  const parties = useApi("GET /parties", {});
  const mayChange = useIsAmong("administrators");
  const [{ q }] = useFilters();
  const add = (
    <DialogButton icon={Plus} label="Add a party" title="Add a party" confirm="Add" run={addParty}>
      <Field label="Name">
        <input name="name" required />
      </Field>
      <PartyFields />
    </DialogButton>
  );
  async function addParty(fields: Fields): Promise<string> {
    const name = fields.name!.trim();
    if (parties.data?.items.some((one) => one.name.toLowerCase() === name.toLowerCase()))
      throw new Error(`There is a party ${name} already. Edit that one.`);
    return save({ name, roles: {} }, fields);
  }
  return (
    <Page title="Parties" actions={mayChange && add}>
      <FilterBar>
        <TextFilter name="q" label="Filter by name or alias" />
      </FilterBar>
      <Card>
        <Loaded query={parties}>
          {({ items }) => (
            <Table
              label="Parties"
              rows={items.filter((party) => matches(q, party.name, ...aliasesOf(party).flat()))}
              keyOf={({ name }) => name}
              empty={
                <Empty icon={Handshake} title={q ? "No party matches the filter" : "There are no parties"}>
                  A party is a trading partner, known by its aliases and certificates, and reached through send ports.
                </Empty>
              }
              columns={[
                {
                  title: "Name",
                  kind: "wrap",
                  sortBy: ({ name }) => name,
                  cell: ({ name, description }) => (
                    <>
                      <strong>{name}</strong>
                      <div className="muted">{description}</div>
                    </>
                  ),
                },
                { title: "Known by", kind: "wrap", cell: (party) => <KnownBy {...party} /> },
                {
                  title: "Send ports",
                  kind: "wrap",
                  cell: ({ sendPorts }) => <Note>{sendPorts.join(", ") || "–"}</Note>,
                },
                { title: "Declared by", cell: ({ declaredBy }) => <Note>{declaredBy.join(", ") || "–"}</Note> },
                mayChange && { title: "", kind: "actions", cell: (party) => <Changes {...party} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

function aliasesOf({ aliases }: Party): [qualifier: string, value: string][] {
  return Object.entries(aliases).flatMap(([qualifier, values]) =>
    values.map((value): [string, string] => [qualifier, value]),
  );
}

function KnownBy(party: Party): ReactNode {
  return (
    <div className="chips">
      {aliasesOf(party).map(([qualifier, value], place) => (
        <span key={place} className="chip">
          <span className="faint">{qualifier}</span> {value}
        </span>
      ))}
      {party.certificates.length > 0 && (
        <span className="chip">{counted(party.certificates.length, "certificate")}</span>
      )}
    </div>
  );
}

function Changes(party: Party): ReactNode {
  const { name, declaredBy } = party;
  return (
    <>
      <DialogButton
        icon={Pencil}
        hint="Edit"
        title={`Edit ${name}`}
        confirm="Save"
        run={(fields) => save(party, fields)}
      >
        {declaredBy.length > 0 && (
          <Notice>You can add to what the files of {declaredBy.join(", ")} declare, but not take from it.</Notice>
        )}
        <PartyFields party={party} />
      </DialogButton>
      <RemoveButton name={name} remove={() => callApi("DELETE /parties/:name", { name })}>
        What applications declare of it stays. The rest is lost.
      </RemoveButton>
    </>
  );
}

function PartyFields({ party }: { party?: Party }): ReactNode {
  const aliases = party && aliasesOf(party).map((pair) => pair.join(" = "));
  return (
    <>
      <Field label="Description">
        <input name="description" defaultValue={party?.description} />
      </Field>
      <Field label="Aliases" hint="One on each line. WindowsUser names the logins of its senders.">
        <textarea name="aliases" rows={3} placeholder="GLN = 4012345000009" defaultValue={aliases?.join("\n")} />
      </Field>
      <Field label="Certificates" hint="SHA-1 thumbprints, one on each line.">
        <textarea name="certificates" rows={2} defaultValue={party?.certificates.join("\n")} />
      </Field>
      <Field label="Send ports" hint="One on each line.">
        <textarea name="sendPorts" rows={2} defaultValue={party?.sendPorts.join("\n")} />
      </Field>
    </>
  );
}

async function save({ name, roles }: Pick<Party, "name" | "roles">, fields: Fields): Promise<string> {
  const aliases = new Map<string, string[]>();
  for (const line of linesOf(fields.aliases)) {
    const [, qualifier, value] = /^([^=]+?)\s*=\s*(.+)$/.exec(line) ?? [];
    if (!qualifier || !value) throw new Error(`"${line}" is not an alias. Write it as qualifier = value.`);
    aliases.set(qualifier, [...(aliases.get(qualifier) ?? []), value]);
  }
  await callApi("PUT /parties/:name", {
    name,
    roles,
    description: fields.description,
    aliases: Object.fromEntries(aliases),
    certificates: linesOf(fields.certificates),
    sendPorts: linesOf(fields.sendPorts),
  });
  return `Saved ${name}.`;
}

function linesOf(text = ""): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}
