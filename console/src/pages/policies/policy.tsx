import "./policy.css";
import { useMutation } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { callApi, useApi, type Input, type Item, type Output } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import {
  Ago,
  Badge,
  Card,
  Code,
  Columns,
  counted,
  DialogButton,
  Loaded,
  Note,
  Page,
  Status,
  Table,
  Tabs,
  useFilters,
} from "../../ui/index.ts";
import { Trial } from "./trial.tsx";

type Version = Item<"GET /policies">;
type Named = Pick<Version, "name" | "version">;
type Rule = Output<"GET /policies/:name/:version/rules">["rules"][number];

const tabs = [{ title: "Rules" }, { id: "text", title: "Text" }];

export default function PolicyPage(): ReactNode {
  const { name, version } = useParams({ from: "/shell/policies/$name/$version" });
  const [filters] = useFilters();
  const kind = filters.kind === "vocabulary" ? "vocabulary" : "policy";
  const versions =
    useApi("GET /policies", {}).data?.items.filter((one) => one.kind === kind && one.name === name) ?? [];
  const own = versions.find((one) => one.version === version);
  const history = <Versions versions={versions} shown={version} />;
  return (
    <Page
      title={`${name} ${version}`}
      trail={[{ title: "Policies", to: "/policies" }]}
      status={own && <Status state={own.state} />}
      actions={useIsAmong("administrators") && own?.kind === "policy" && <Deploy {...own} />}
      tabs={kind === "policy" && <Tabs tabs={tabs} />}
    >
      {kind === "policy" && filters.tab !== "text" ? (
        <Rules key={`${name} ${version}`} policy={{ name, version }} history={history} />
      ) : (
        <Columns>
          <Text {...{ name, version, kind }} />
          {history}
        </Columns>
      )}
    </Page>
  );
}

function Text(input: Input<"GET /policies/:name/:version">): ReactNode {
  return (
    <Card>
      <Loaded query={useApi("GET /policies/:name/:version", input)}>
        {({ text }) => <Code label="Text" text={text} />}
      </Loaded>
    </Card>
  );
}

function Rules({ policy, history }: { policy: Named; history: ReactNode }): ReactNode {
  const query = useApi("GET /policies/:name/:version/rules", policy);
  const mayTest = useIsAmong("operators");
  const test = useMutation({
    mutationFn: (facts: Input<"POST /policies/:name/:version/test">["facts"]) =>
      callApi("POST /policies/:name/:version/test", { ...policy, facts }),
  });
  return (
    <Loaded query={query}>
      {({ description, rules, samples }) => (
        <Columns>
          <div className="stack">
            <Card title={counted(rules.length, "rule")} note={description}>
              <ol className="rules">
                {rules.map((rule, place) => (
                  <ReadableRule
                    key={place}
                    {...rule}
                    hasFired={test.data?.fired.some((one) => one.rule === rule.name)}
                  />
                ))}
              </ol>
            </Card>
            {history}
          </div>
          {mayTest && <Trial samples={samples} test={test} />}
        </Columns>
      )}
    </Loaded>
  );
}

function ReadableRule(rule: Rule & { hasFired: boolean | undefined }): ReactNode {
  const { name, priority, group, isActive, needs, tests, actions, hasFired } = rule;
  const lines = (texts: readonly string[], first: string, next: string): ReactNode =>
    texts.map((text, place) => (
      <div key={place} className="clause">
        <span className="faint">{place === 0 ? first : next}</span>
        <code>{text}</code>
      </div>
    ));
  return (
    <li data-fired={hasFired}>
      <div className="row">
        <h3>{name}</h3>
        {hasFired && <Badge tone="good">fired</Badge>}
        {!isActive && <Badge tone="warning">inactive</Badge>}
        <small className="actions faint">
          {[group && `group ${group}`, priority !== 0 && `priority ${priority}`].filter(Boolean).join(" · ")}
        </small>
      </div>
      {lines(tests, "If", needs === "all" ? "and" : "or")}
      {lines(actions, tests.length > 0 ? "then" : "Always", "and")}
    </li>
  );
}

function Versions({ versions, shown }: { versions: readonly Version[]; shown: string }): ReactNode {
  return (
    <Card title="Versions" note="A caller that names none gets the highest that is deployed">
      <Table
        label="Versions"
        rows={versions}
        keyOf={({ version }) => version}
        columns={[
          {
            title: "Version",
            kind: "wide",
            cell: ({ name, version, isCurrent }) => (
              <>
                <Link
                  to="/policies/$name/$version"
                  params={{ name, version }}
                  search
                  className={version === shown ? undefined : "muted"}
                >
                  {version}
                </Link>{" "}
                {isCurrent && <Badge tone="good">in use</Badge>}
              </>
            ),
          },
          { title: "State", cell: ({ state }) => <Status state={state} /> },
          { title: "By", cell: ({ publishedBy }) => <Note>{publishedBy}</Note> },
          { title: "Published", cell: ({ publishedAt }) => <Ago at={publishedAt} /> },
        ]}
      />
    </Card>
  );
}

function Deploy({ name, version, state }: Version): ReactNode {
  const isDeployed = state === "deployed";
  const verb = isDeployed ? "Undeploy" : "Deploy";
  return (
    <DialogButton
      label={verb}
      tone={isDeployed ? undefined : "primary"}
      title={`${verb} ${name} ${version}?`}
      confirm={verb}
      danger={isDeployed}
      run={async () => {
        await callApi("PUT /policies/:name/:version/state", {
          name,
          version,
          state: isDeployed ? "published" : "deployed",
        });
        return `${verb}ed ${name} ${version}.`;
      }}
    >
      <p className="muted">
        From their next call on, all nodes run the highest version that is deployed. Nothing restarts.
      </p>
    </DialogButton>
  );
}
