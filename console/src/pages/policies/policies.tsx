import { Link } from "@tanstack/react-router";
import { Scale, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, useApi, type Item } from "../../api.ts";
import { base64Of } from "../../bytes.ts";
import { useIsAmong } from "../../session.ts";
import {
  Ago,
  capitalized,
  Card,
  Choice,
  DialogButton,
  Empty,
  Field,
  Loaded,
  Note,
  Page,
  Status,
  Table,
} from "../../ui/index.ts";

type Version = Item<"GET /policies">;

export default function PoliciesPage(): ReactNode {
  const policies = useApi("GET /policies", {});
  return (
    <Page title="Policies" actions={useIsAmong("administrators") && <Publish />}>
      <Card>
        <Loaded query={policies}>{({ items }) => <Policies versions={items} />}</Loaded>
      </Card>
    </Page>
  );
}

function Policies({ versions }: { versions: readonly Version[] }): ReactNode {
  const kinOf = ({ kind, name }: Version): Version[] =>
    versions.filter((one) => one.kind === kind && one.name === name);
  const leading = versions.filter((one) => one === (kinOf(one).find(({ isCurrent }) => isCurrent) ?? kinOf(one)[0]));
  return (
    <Table
      label="Policies"
      rows={leading}
      keyOf={({ kind, name }) => `${kind} ${name}`}
      empty={
        <Empty icon={Scale} title="No policy is published">
          Deploy an application that has one, or publish a file of rules: BizTalk's export, or the text form.
        </Empty>
      }
      columns={[
        {
          title: "Name",
          kind: "wide",
          sortBy: ({ name }) => name,
          cell: ({ kind, name, version }) => (
            <Link
              to="/policies/$name/$version"
              params={{ name, version }}
              search={{ kind: kind === "policy" ? undefined : kind }}
            >
              {name}
            </Link>
          ),
        },
        { title: "Kind", cell: ({ kind }) => <Note>{capitalized(kind)}</Note> },
        { title: "Version", cell: ({ version }) => version },
        { title: "State", cell: ({ state }) => <Status state={state} /> },
        { title: "Versions", kind: "number", cell: (one) => kinOf(one).length },
        { title: "Application", cell: ({ application }) => <Note>{application ?? "–"}</Note> },
        {
          title: "Published",
          sortBy: ({ publishedAt }) => publishedAt,
          cell: ({ publishedAt }) => <Ago at={publishedAt} />,
        },
      ]}
    />
  );
}

function Publish(): ReactNode {
  return (
    <DialogButton
      icon={Upload}
      label="Publish"
      title="Publish rules"
      confirm="Publish"
      run={async ({ deploy }, { file }) => {
        const input = { file: file!.name, content: await base64Of(file!), deploy: deploy !== undefined };
        const { items } = await callApi("POST /policies", input);
        return `Published ${items.map(({ name, version }) => `${name} ${version}`).join(", ")}.`;
      }}
    >
      <Field label="File" hint="BizTalk's export, or the text form. A published version never changes.">
        <input name="file" type="file" required />
      </Field>
      <Choice name="deploy" label="Deploy it at once" hint="Otherwise you can test it here first." />
    </DialogButton>
  );
}
