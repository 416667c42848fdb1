import { Plus, Ticket } from "lucide-react";
import { useState, type ReactNode } from "react";
import { callApi, useApi } from "../../api.ts";
import {
  Ago,
  Card,
  CopyButton,
  DialogButton,
  Empty,
  Field,
  Loaded,
  Note,
  Notice,
  RemoveButton,
  Table,
} from "../../ui/index.ts";
import { GrantFields, grantOf, RoleBadge } from "./grants.tsx";

export function Tokens(): ReactNode {
  const tokens = useApi("GET /tokens", {});
  const [made, setMade] = useState<string>();
  const create = (
    <DialogButton
      icon={Plus}
      label="Make a token"
      title="Make a token"
      confirm="Make it"
      run={async ({ name = "", days, ...fields }) => {
        setMade((await callApi("POST /tokens", { name, days: Number(days), ...grantOf(fields) })).token);
      }}
    >
      <Field label="Name" hint="The audit trail shows it for all that the token does.">
        <input name="name" autoComplete="off" required />
      </Field>
      <GrantFields />
      <Field label="Days until it expires">
        <input name="days" type="number" min={1} defaultValue={90} required />
      </Field>
    </DialogButton>
  );
  return (
    <Card title="Tokens" note="For scripts, and for the command on another machine" actions={create}>
      {made && (
        <Notice tone="good" actions={<CopyButton text={made} hint="Copy the token" />}>
          Copy the token now. It is not shown again.
          <pre>{made}</pre>
        </Notice>
      )}
      <Loaded query={tokens}>
        {({ items }) => (
          <Table
            label="Tokens"
            rows={items}
            keyOf={({ name }) => name}
            empty={<Empty icon={Ticket} title="There are no tokens" />}
            columns={[
              { title: "Name", kind: "wide", cell: ({ name }) => <strong>{name}</strong> },
              { title: "Role", kind: "wide", cell: (token) => <RoleBadge {...token} /> },
              { title: "Last used", cell: ({ usedAt }) => (usedAt ? <Ago at={usedAt} /> : <Note>Never</Note>) },
              { title: "Expires", cell: ({ expiresAt }) => <Ago at={expiresAt} /> },
              { title: "", kind: "actions", cell: ({ name }) => <Removal name={name} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Removal({ name }: { name: string }): ReactNode {
  return (
    <RemoveButton name={name} remove={() => callApi("DELETE /tokens/:name", { name })}>
      Whatever uses it is refused from now on, on every node.
    </RemoveButton>
  );
}
