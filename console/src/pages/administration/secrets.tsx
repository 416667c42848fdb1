import { KeyRound, Pencil, Plus, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, useApi } from "../../api.ts";
import {
  Ago,
  Card,
  counted,
  DialogButton,
  Empty,
  Field,
  Loaded,
  Page,
  RemoveButton,
  Table,
  type Fields,
  type Files,
} from "../../ui/index.ts";

export default function SecretsPage(): ReactNode {
  const secrets = useApi("GET /secrets", {});
  return (
    <Page title="Secrets" actions={secrets.data && <Additions />}>
      <Card>
        <Loaded query={secrets}>
          {({ items }) => (
            <Table
              label="Secrets"
              rows={items}
              keyOf={({ name }) => name}
              empty={
                <Empty icon={KeyRound} title="There are no secrets">
                  Add a password here, and use it in waybill.yaml as <code>{"${secret:NAME}"}</code>. It is stored
                  encrypted, and never shown again.
                </Empty>
              }
              columns={[
                { title: "Name", kind: "wide", sortBy: ({ name }) => name, cell: ({ name }) => <code>{name}</code> },
                { title: "Value", cell: () => <span className="faint">Never shown</span> },
                { title: "Set", sortBy: ({ setAt }) => setAt, cell: ({ setAt }) => <Ago at={setAt} /> },
                { title: "", kind: "actions", cell: ({ name }) => <Changes name={name} /> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

function Additions(): ReactNode {
  return (
    <>
      <DialogButton
        icon={RefreshCw}
        tone="quiet"
        label="Rotate the master key"
        title="Rotate the master key?"
        confirm="Rotate"
        run={async () => {
          const { records, place } = await callApi("POST /master-key/rotation", {});
          return { tone: "info", text: `Encrypted ${counted(records, "record")} under a new key. Back up ${place}.` };
        }}
      >
        <p className="muted">
          Every secret is encrypted anew while the nodes run. Back up the new key afterwards: the store cannot be read
          without it.
        </p>
      </DialogButton>
      <DialogButton icon={Plus} label="Add a secret" title="Add a secret" confirm="Save" run={save}>
        <Field label="Name">
          <input name="name" autoComplete="off" required />
        </Field>
        <ValueFields />
      </DialogButton>
    </>
  );
}

function Changes({ name }: { name: string }): ReactNode {
  return (
    <>
      <DialogButton
        icon={Pencil}
        hint="Replace"
        title={`Replace ${name}`}
        confirm="Save"
        run={(fields, files) => save({ ...fields, name }, files)}
      >
        <ValueFields />
      </DialogButton>
      <RemoveButton name={name} remove={() => callApi("DELETE /secrets/:name", { name })}>
        Its value cannot be had back.
      </RemoveButton>
    </>
  );
}

function ValueFields(): ReactNode {
  return (
    <>
      <Field label="Value" hint="Nobody can read it back, here or through the API.">
        <input name="value" type="password" autoComplete="new-password" />
      </Field>
      <Field label="Or a file" hint="For a value of several lines, such as a private key.">
        <input name="file" type="file" />
      </Field>
    </>
  );
}

async function save({ name = "", value: typed }: Fields, { file }: Files): Promise<string> {
  const value = file ? await file.text() : typed;
  if (!value) throw new Error("Type the value, or choose a file.");
  await callApi("PUT /secrets/:name", { name, value });
  return `Saved ${name}.`;
}
