import { useState, type ReactNode } from "react";
import { useApi, type Item } from "../../api.ts";
import { Badge, capitalized, Field, type Fields } from "../../ui/index.ts";

type Grant = Pick<Item<"GET /users">, "role" | "party">;

const rights: Record<Grant["role"], string> = {
  reader: "Sees everything but bodies and properties, and changes nothing.",
  operator: "Also starts, stops, resumes and terminates.",
  administrator: "Does everything, and sees bodies and properties.",
  partner: "Sees only the messages and activities of its own party.",
};

export function RoleBadge({ role, party }: Grant): ReactNode {
  return (
    <>
      <Badge tone={role === "administrator" ? "info" : "neutral"}>{role}</Badge> <span className="muted">{party}</span>
    </>
  );
}

export function GrantFields({ grant }: { grant?: Grant }): ReactNode {
  const [role, setRole] = useState(grant?.role ?? "reader");
  const parties = useApi("GET /parties", role === "partner" ? {} : undefined).data?.items;
  return (
    <>
      <Field label="Role" hint={rights[role]}>
        <select name="role" value={role} onChange={({ target }) => setRole(target.value as Grant["role"])}>
          {Object.keys(rights).map((one) => (
            <option key={one} value={one}>
              {capitalized(one)}
            </option>
          ))}
        </select>
      </Field>
      {role === "partner" && parties && (
        <Field label="Party" hint={parties.length === 0 && "Add the party first, under Parties."}>
          <select name="party" defaultValue={grant?.party ?? undefined} required>
            {parties.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      )}
    </>
  );
}

export function grantOf({ role, party }: Fields): { role: Grant["role"]; party: string | undefined } {
  return { role: role as Grant["role"], party };
}
