import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  type AnyRoute,
  type RouteComponent,
} from "@tanstack/react-router";
import { LoginPage } from "./shell/login.tsx";
import { BrokenPage, MissingPage, Shell } from "./shell/shell.tsx";
import type { Filters } from "./ui/index.ts";

const root = createRootRoute({ validateSearch: (search): Filters => search as Filters });
const login = createRoute({ getParentRoute: () => root, path: "/login", component: LoginPage });
const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Shell });

/** Each page is a file of its own, fetched when it is first wanted. A large part of it is fetched beside it, not after it. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the inferred type is what makes links checked
function page<Path extends string>(
  path: Path,
  load: () => Promise<{ default: RouteComponent }>,
  loadPart?: () => Promise<unknown>,
) {
  // If that fails, the part says so when it is shown.
  const loader = (): void => void loadPart?.().catch(() => {});
  return createRoute({ getParentRoute: () => shell, path, loader, component: lazyRouteComponent(load) });
}

const pages = [
  page(
    "/",
    () => import("./pages/overview/overview.tsx"),
    () => import("./ui/chart.tsx"),
  ),
  page("/suspended", () => import("./pages/work/suspended.tsx")),
  page("/instances", () => import("./pages/work/instances.tsx")),
  page("/search", () => import("./pages/search/search.tsx")),
  page("/alerts", () => import("./pages/alerts/alerts.tsx")),
  page("/portal", () => import("./pages/search/portal.tsx")),
  page(
    "/messages/$id",
    () => import("./pages/message/message.tsx"),
    () => import("./ui/code.tsx"),
  ),
  page("/activities", () => import("./pages/activities/activities.tsx")),
  page("/activities/$activity", () => import("./pages/activities/activity.tsx")),
  page("/activities/$activity/instance", () => import("./pages/activities/instance.tsx")),
  page("/applications", () => import("./pages/applications/applications.tsx")),
  page(
    "/applications/$name",
    () => import("./pages/applications/application.tsx"),
    () => import("./pages/applications/flow.tsx"),
  ),
  page("/applications/$name/map", () => import("./pages/map/map.tsx")),
  page("/orchestrations/$name", () => import("./pages/orchestration/orchestration.tsx")),
  page("/policies", () => import("./pages/policies/policies.tsx")),
  page("/policies/$name/$version", () => import("./pages/policies/policy.tsx")),
  page("/parties", () => import("./pages/administration/parties.tsx")),
  page("/secrets", () => import("./pages/administration/secrets.tsx")),
  page("/users", () => import("./pages/administration/users.tsx")),
  page("/audit", () => import("./pages/administration/audit.tsx")),
  createRoute({ getParentRoute: () => shell, path: "$", component: MissingPage }),
] as const satisfies AnyRoute[];

export const router = createRouter({
  routeTree: root.addChildren([login, shell.addChildren(pages)]),
  defaultPreload: "intent",
  defaultErrorComponent: BrokenPage,
  // Every value stays text, so that the order 0047 is not read as a number.
  parseSearch: (query) => Object.fromEntries(new URLSearchParams(query)),
  stringifySearch(search: Filters) {
    const given = Object.entries(search).filter((entry): entry is [string, string] => Boolean(entry[1]));
    return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
  },
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
