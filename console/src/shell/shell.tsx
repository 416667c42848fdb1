import "./shell.css";
import {
  Link,
  Navigate,
  Outlet,
  useLocation,
  useMatch,
  useNavigate,
  type ErrorComponentProps,
} from "@tanstack/react-router";
import { Compass, RotateCw, Search, TriangleAlert } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { hasStatus, useApi } from "../api.ts";
import { RaisedCount } from "../pages/alerts/raised.tsx";
import { SessionContext } from "../session.ts";
import { Button, Empty, Loaded, Page } from "../ui/index.ts";
import { Account } from "./account.tsx";
import logo from "./logo.svg";
import { useDestinations } from "./navigation.ts";
import { Palette } from "./palette.tsx";
import { useShortcuts } from "./shortcuts.ts";

/** What stands around every page but the login. */
export function Shell(): ReactNode {
  const session = useApi("GET /session", {});
  const { href, pathname } = useLocation();
  if (hasStatus(session.error, 401))
    return pathname !== "/login" && <Navigate to="/login" search={{ next: href === "/" ? undefined : href }} replace />;
  return (
    <Loaded query={session}>
      {(user) => (
        <SessionContext value={user}>
          <Frame />
        </SessionContext>
      )}
    </Loaded>
  );
}

function Frame(): ReactNode {
  const destinations = useDestinations();
  const sections = [...new Set(destinations.map(({ section }) => section))];
  const [isFinding, setFinding] = useState(false);
  const home = destinations[0]?.to ?? "/";
  // The address changes before the page does, so this goes by the page.
  const isAstray = useMatch({ from: "/shell/", shouldThrow: false }) !== undefined && home !== "/";
  const navigate = useNavigate();
  useEffect(() => {
    if (isAstray) void navigate({ to: home, replace: true });
  }, [isAstray, home, navigate]);
  useShortcuts(() => setFinding(true));

  return (
    <div className="shell">
      <aside>
        <Link to={home} className="brand">
          <img src={logo} alt="" width={22} />
          <span>Waybill</span>
        </Link>
        <button className="finder" aria-label="Find anything" onClick={() => setFinding(true)}>
          <Search />
          <span className="grow">Find…</span>
          <kbd>/</kbd>
        </button>
        <nav aria-label="Pages">
          {sections.map((section) => (
            <section key={section}>
              {sections.length > 1 && <h2>{section}</h2>}
              {destinations
                .filter((one) => one.section === section)
                .map(({ title, to, icon: Icon }) => (
                  <Link key={to} to={to} title={title} activeOptions={{ includeSearch: false }}>
                    <Icon />
                    <span className="grow">{title}</span>
                    {to === "/alerts" && <RaisedCount />}
                  </Link>
                ))}
            </section>
          ))}
        </nav>
        <Account />
      </aside>
      <main>{!isAstray && <Outlet />}</main>
      {isFinding && <Palette onClose={() => setFinding(false)} />}
    </div>
  );
}

export function MissingPage(): ReactNode {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page">
        Check the address, or press <kbd>/</kbd> to find what you want.
      </Empty>
    </Page>
  );
}

/** Also shown when the node has been upgraded, and no longer has the files that this tab knows. */
export function BrokenPage({ error }: ErrorComponentProps): ReactNode {
  const reload = (
    <Button icon={RotateCw} onClick={() => location.reload()}>
      Reload
    </Button>
  );
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown" action={reload}>
      {String(error)}
    </Empty>
  );
}
