import { Link } from "@tanstack/react-router";
import { CircleCheck, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useApi, usePages, type Item } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import {
  Ago,
  Button,
  capitalized,
  Card,
  counted,
  Empty,
  FilterBar,
  Loaded,
  More,
  Note,
  Page,
  SelectFilter,
  Status,
  Table,
  useFilters,
  type Selection,
} from "../../ui/index.ts";
import { MessageLink, shortId, typeName } from "../message/links.tsx";
import { Resume, Suspend, Terminate } from "./interventions.tsx";

type Instance = Item<"GET /instances">;

const statuses = ["suspended", "waiting", "active"] as const;

export default function InstancesPage(): ReactNode {
  const [{ service, code, ...filters }, setFilters] = useFilters();
  const status = statuses.find((one) => one === filters.status);
  const filter = { status, service, code };
  const instances = usePages("GET /instances", filter, { live: true });
  const services = useApi("GET /overview", {}).data?.services ?? [];
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const mayAct = useIsAmong("operators");
  const chosen = instances.data?.filter(({ id }) => keys.has(id)) ?? [];

  return (
    <Page title="Instances">
      <FilterBar>
        <SelectFilter name="status" label="Any status" options={statuses.map((one) => [one, capitalized(one)])} />
        <SelectFilter name="service" label="Any port or orchestration" options={services.map(({ name }) => name)} />
        {code && (
          <Button icon={X} hint="Show every cause" onClick={() => setFilters({ code: "" })}>
            {code}
          </Button>
        )}
        <div className="actions">
          {chosen.length > 0 ? (
            <ForChosen chosen={chosen} onDone={() => setKeys(new Set())} />
          ) : (
            status === "suspended" &&
            Boolean(instances.data?.length) && (
              <>
                <Resume work={{ filter }} what="all" suffix="all" primary />
                <Terminate
                  work={{ filter }}
                  what={`all suspended work${service ? ` of ${service}` : ""}${code ? ` with ${code}` : ""}`}
                  suffix="all"
                />
              </>
            )
          )}
        </div>
      </FilterBar>
      <Card>
        <Loaded query={instances}>
          {(rows) => <Instances rows={rows} selection={mayAct ? { keys, onChange: setKeys } : undefined} />}
        </Loaded>
        <More query={instances} />
      </Card>
    </Page>
  );
}

function ForChosen({ chosen, onDone }: { chosen: readonly Instance[]; onDone: () => void }): ReactNode {
  const props = { work: { ids: chosen.map(({ id }) => id) }, what: counted(chosen.length, "instance"), onDone };
  return (
    <>
      <span className="muted">{chosen.length} selected</span>
      <Resume {...props} primary />
      {chosen.some(({ status }) => status === "waiting") && <Suspend {...props} />}
      <Terminate {...props} />
    </>
  );
}

function Instances({ rows, selection }: { rows: readonly Instance[]; selection: Selection | undefined }): ReactNode {
  return (
    <Table
      label="Instances"
      rows={rows}
      keyOf={({ id }) => id}
      selection={selection}
      empty={
        <Empty icon={CircleCheck} title="No unfinished work here">
          This lists what is waiting, in progress or suspended. Work leaves it as soon as it is done.
        </Empty>
      }
      columns={[
        {
          title: "Id",
          cell: ({ messageId, service, isOrchestration }) =>
            isOrchestration ? (
              <Link
                to="/orchestrations/$name"
                params={{ name: service }}
                search={{ instance: messageId }}
                className="mono"
              >
                {shortId(messageId)}
              </Link>
            ) : (
              <MessageLink id={messageId} />
            ),
        },
        { title: "Status", cell: ({ status }) => <Status state={status} /> },
        { title: "At", cell: ({ service }) => service },
        {
          title: "Type",
          cell: (one) => <Note>{one.isOrchestration ? "Orchestration" : typeName(one.messageType)}</Note>,
        },
        { title: "Reason", kind: "wide", cell: ({ reason }) => <Note>{reason}</Note> },
        { title: "Came", cell: ({ since }) => <Ago at={since} /> },
      ]}
    />
  );
}
