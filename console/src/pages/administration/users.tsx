import { KeyRound, LogOut, Pencil, Plus, Users } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, useApi, type Item } from "../../api.ts";
import {
  ActionButton,
  Ago,
  Card,
  counted,
  DialogButton,
  Empty,
  Field,
  Loaded,
  NewPasswordField,
  Page,
  RemoveButton,
  Table,
} from "../../ui/index.ts";
import { GrantFields, grantOf, RoleBadge } from "./grants.tsx";
import { Tokens } from "./tokens.tsx";

export default function UsersPage(): ReactNode {
  const users = useApi("GET /users", {});
  return (
    <Page title="Users and tokens">
      <Loaded query={users}>
        {({ items }) => (
          <>
            <Card title="Users" note="Those who log in with a password" actions={<AddUser />}>
              <Table
                label="Users"
                rows={items}
                keyOf={({ name }) => name}
                empty={
                  <Empty icon={Users} title="There are no users yet">
                    Add one for yourself, so that you need no login link next time.
                  </Empty>
                }
                columns={[
                  { title: "Name", kind: "wide", cell: ({ name }) => <strong>{name}</strong> },
                  { title: "Role", kind: "wide", cell: (user) => <RoleBadge {...user} /> },
                  { title: "Added", cell: ({ createdAt }) => <Ago at={createdAt} /> },
                  { title: "", kind: "actions", cell: (user) => <Changes {...user} /> },
                ]}
              />
            </Card>
            <Tokens />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function AddUser(): ReactNode {
  return (
    <DialogButton
      icon={Plus}
      label="Add a user"
      title="Add a user"
      confirm="Add"
      run={async ({ name = "", password = "", ...fields }) => {
        const user = await callApi("POST /users", { name, password, ...grantOf(fields) });
        return `Added ${user.name}.`;
      }}
    >
      <Field label="Name">
        <input name="name" autoComplete="off" required />
      </Field>
      <NewPasswordField />
      <GrantFields />
    </DialogButton>
  );
}

function Changes(user: Item<"GET /users">): ReactNode {
  const { name } = user;
  return (
    <>
      <DialogButton
        icon={Pencil}
        hint="Change the role"
        title={`Change the role of ${name}`}
        confirm="Save"
        run={(fields) =>
          callApi("PUT /users/:name/role", { name, ...grantOf(fields) }).then(({ role }) => `${name} is now ${role}.`)
        }
      >
        <GrantFields grant={user} />
      </DialogButton>
      <DialogButton
        icon={KeyRound}
        hint="Set a password"
        title={`Set the password of ${name}`}
        confirm="Save"
        run={({ password = "" }) =>
          callApi("PUT /users/:name/password", { name, password }).then(
            () => `${name} has a new password, and is logged out.`,
          )
        }
      >
        <NewPasswordField />
      </DialogButton>
      <ActionButton
        icon={LogOut}
        hint="Log out everywhere"
        run={() =>
          callApi("DELETE /users/:name/sessions", { name }).then(
            ({ ended }) => `Ended ${counted(ended, "session")} of ${name}.`,
          )
        }
      />
      <RemoveButton name={name} remove={() => callApi("DELETE /users/:name", { name })}>
        Its sessions end at once. The audit trail keeps what it did.
      </RemoveButton>
    </>
  );
}
