import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { send } from "../api.ts";
import { Button, Field, fieldsOf, Notice, Problem, useFilters } from "../ui/index.ts";
import logo from "./logo.svg";

const failures: Record<string, string> = {
  "access.link-used": "That link has been used, or is over ten minutes old. Ask for another.",
  "oidc.expired": "The login took too long, or began in another browser. Try again.",
  "oidc.no-role": "Your account is in no group that has a role here. Ask an administrator.",
  "oidc.name-taken": "Your account has the name of a local user or a token. Ask an administrator.",
};

export function LoginPage(): ReactNode {
  const [{ error, next = "/" }] = useFilters();
  const ways = useQuery({
    queryKey: ["GET /login"],
    queryFn: async () => (await (await send("GET /login", {}, {})).json()) as { oidc: boolean },
  });
  const login = useMutation({
    mutationFn: (fields: object) => send("POST /login", fields, {}),
    // A whole load, so that nothing of an earlier user is left in memory.
    onSuccess: () => location.replace(ownPage(next)),
  });

  return (
    <main className="login">
      <title>Log in · Waybill</title>
      <img src={logo} alt="" width={40} />
      <h1>Log in to Waybill</h1>
      <form className="card stack" onSubmit={(event) => login.mutate(fieldsOf(event))}>
        {login.error && <Problem error={login.error} />}
        {error && login.isIdle && (
          <Notice tone="bad">
            {Object.hasOwn(failures, error) ? failures[error] : "The login failed. The node's log says why."}
          </Notice>
        )}
        {ways.data?.oidc && (
          <>
            <a className="button" href={`/api/login/oidc?next=${encodeURIComponent(next)}`}>
              Continue with single sign-on
            </a>
            <p className="divider">or</p>
          </>
        )}
        <Field label="Name">
          <input name="name" autoComplete="username" autoCapitalize="none" autoFocus required />
        </Field>
        <Field label="Password">
          <input name="password" type="password" autoComplete="current-password" required />
        </Field>
        <Button type="submit" tone="primary" busy={login.isPending}>
          Log in
        </Button>
      </form>
      <p className="muted">
        No account yet? On the server, <code>waybill console</code> prints a link that logs you in once.
      </p>
    </main>
  );
}

function ownPage(next: string): string {
  const { origin } = location;
  return URL.canParse(next, origin) && new URL(next, origin).origin === origin ? new URL(next, origin).href : "/";
}
