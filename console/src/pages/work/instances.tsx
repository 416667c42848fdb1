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
  formatNumber,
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
import { Keys } from "../search/criteria.tsx";
import { Resume, Suspend, Terminate } from "./interventions.tsx";
import { Retrying, type Retry } from "./retrying.tsx";

type Instance = Item<"GET /instances">;

const statuses = ["suspended", "waiting", "active"] as const;

export default function InstancesPage(): ReactNode {
  const [{ service, code, ...filters }, setFilters] = useFilters();
  const status = statuses.find((one) => one === filters.status);
  const filter = { status, service, code };
  const instances = usePages("GET /instances", { ...filter, withKeys: true }, { live: true });
  const services = useApi("GET /overview", {}).data?.services ?? [];
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const [retry, setRetry] = useState<Retry>();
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
            Boolean(instances.data?.length) &&
            mayAct && <ForAll {...{ service, code }} onResumed={setRetry} />
          )}
        </div>
      </FilterBar>
      {retry && status === "suspended" && <Retrying {...retry} />}
      <Card>
        <Loaded query={instances}>
          {(rows) => <Instances rows={rows} selection={mayAct ? { keys, onChange: setKeys } : undefined} />}
        </Loaded>
        <More query={instances} />
      </Card>
    </Page>
  );
}

interface ForAllProps {
  readonly service: string | undefined;
  readonly code: string | undefined;
  readonly onResumed: (retry: Retry) => void;
}

/** The list shows a page at a time, so the causes say how many there are. */
function ForAll({ service, code, onResumed }: ForAllProps): ReactNode {
  const causes = (useApi("GET /instances/causes", {}, { live: true }).data?.items ?? [])
    .filter((one) => service === undefined || one.service.toLowerCase() === service.toLowerCase())
    .filter((one) => code === undefined || one.code === code);
  const total = causes.reduce((sum, { count }) => sum + count, 0);
  if (total === 0) return null;
  const services = [...new Set(causes.map((one) => one.service))];
  const props = {
    work: { filter: { status: "suspended", service, code } } as const,
    what: `${counted(total, "instance")}${service ? ` of ${service}` : ""}`,
    suffix: `all ${formatNumber(total)}`,
  };
  return (
    <>
      <Resume
        {...props}
        causes={causes.length}
        onDone={(count) => onResumed({ at: Date.now(), count, services })}
        primary
      />
      <Terminate {...props} />
    </>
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
        rows.some(({ keys }) => keys?.length) && {
          title: "Keys",
          kind: "wide",
          cell: ({ keys = [] }) => <Keys of={keys} />,
        },
        { title: "Reason", kind: "wide", cell: ({ reason }) => <Note>{reason}</Note> },
        { title: "Came", cell: ({ since }) => <Ago at={since} /> },
      ]}
    />
  );
}
