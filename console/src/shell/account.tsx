import { KeyRound, LogOut, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, send } from "../api.ts";
import { useSession } from "../session.ts";
import { ActionButton, Button, DialogButton, Field, NewPasswordField } from "../ui/index.ts";
import { switchTheme } from "./theme.ts";

export function Account(): ReactNode {
  const { name, role, party, via } = useSession();
  return (
    <footer className="account">
      <div className="grow clipped">
        <strong>{name}</strong>
        <div className="faint clipped">{party ?? role}</div>
      </div>
      {via === "password" && (
        <DialogButton
          icon={KeyRound}
          hint="Change your password"
          title="Change your password"
          confirm="Change it and log out"
          run={async ({ current = "", password = "" }) => {
            await callApi("PUT /session/password", { current, password });
            return "Your password is changed. Log in with the new one.";
          }}
        >
          <Field label="Current password">
            <input name="current" type="password" autoComplete="current-password" required />
          </Field>
          <NewPasswordField />
        </DialogButton>
      )}
      <Button icon={SunMoon} hint="Switch between light and dark" onClick={switchTheme} />
      <ActionButton
        icon={LogOut}
        hint="Log out"
        run={async () => {
          await send("POST /logout", {}, {});
          location.assign("/login");
        }}
      />
    </footer>
  );
}
