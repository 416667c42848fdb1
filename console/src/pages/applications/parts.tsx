import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { callApi, type Output } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import {
  ActionButton,
  Card,
  DialogButton,
  Empty,
  FilterBar,
  matches,
  Note,
  SelectFilter,
  Status,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { keyOfPart, linkToPart, partKinds, type Part } from "./part-kinds.ts";

export type Application = Output<"GET /applications/:name">;

type State = NonNullable<Part["state"]>;

/** From each state: the label of a button, and the state that it leads to. */
const moves: Record<State, readonly (readonly [string, State])[]> = {
  enabled: [["Disable", "disabled"]],
  disabled: [["Enable", "enabled"]],
  started: [["Stop", "stopped"]],
  stopped: [["Start", "started"]],
  unenlisted: [
    ["Start", "started"],
    ["Enlist", "stopped"],
  ],
};

export function PartStatus({ state, cannotRun }: Part): ReactNode {
  return state && <Status state={cannotRun ? "cannot run" : state} />;
}

export function PartName({ part }: { part: Pick<Part, "kind" | "name" | "application"> }): ReactNode {
  const { icon: Icon } = partKinds[part.kind];
  return (
    <span className="row">
      <Icon />
      <Link {...linkToPart(part)}>{part.name}</Link>
    </span>
  );
}

export function PartSwitches({ kind, name, state, cannotRun }: Part): ReactNode {
  const mayAct = useIsAmong("operators");
  if (!mayAct || kind === "receivePort" || !state || cannotRun) return null;
  const set = async (next: State): Promise<string> => {
    await callApi("PUT /parts/:kind/:name/state", { kind, name, state: next });
    return `${name} is ${next}.`;
  };
  return (
    <>
      {moves[state].map(([label, next]) => (
        <ActionButton key={label} run={() => set(next)}>
          {label}
        </ActionButton>
      ))}
      {(state === "started" || state === "stopped") && (
        <DialogButton
          tone="quiet"
          label="Unenlist"
          title={`Unenlist ${name}?`}
          confirm="Unenlist"
          danger
          run={() => set("unenlisted")}
        >
          <p className="muted">
            It stops subscribing, so it never gets the messages that come meanwhile. To have them wait for it, stop it
            instead.
          </p>
        </DialogButton>
      )}
    </>
  );
}

export function Parts({ parts }: { parts: readonly Part[] }): ReactNode {
  const [{ q, kind }] = useFilters();
  const order = Object.keys(partKinds);
  const shown = parts
    .filter((part) => (kind ? part.kind === kind : part.kind !== "receivePort"))
    .filter(({ name, adapter, address, state }) => matches(q, name, adapter, address, state))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return (
    <>
      <FilterBar>
        <TextFilter name="q" label="Filter by name or address" />
        <SelectFilter
          name="kind"
          label="Any kind"
          options={Object.entries(partKinds).map(([id, { title }]) => [id, title])}
        />
      </FilterBar>
      <Card>
        <Table
          label="Ports"
          rows={shown}
          keyOf={keyOfPart}
          empty={<Empty title={parts.length > 0 ? "Nothing matches the filter" : "This application has no ports"} />}
          columns={[
            { title: "Name", sortBy: ({ name }) => name, cell: (part) => <PartName part={part} /> },
            { title: "Kind", cell: (part) => <Note>{partKinds[part.kind].title}</Note> },
            { title: "State", sortBy: ({ state = "" }) => state, cell: (part) => <PartStatus {...part} /> },
            { title: "Adapter", sortBy: ({ adapter = "" }) => adapter, cell: ({ adapter }) => <Note>{adapter}</Note> },
            { title: "Address", kind: "wide", cell: ({ address }) => <Note>{address}</Note> },
            { title: "Pipeline", cell: ({ pipeline }) => <Note>{pipeline?.split(".").at(-1)}</Note> },
            { title: "", kind: "actions", cell: (part) => <PartSwitches {...part} /> },
          ]}
        />
      </Card>
    </>
  );
}
