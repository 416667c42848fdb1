import type { Application } from "../applications/index.ts";
import { systemClock, type Logger, type ServiceHandler } from "../base/index.ts";
import { databaseHandlers, Databases } from "../databases/index.ts";
import type { Store } from "../messagebox/index.ts";
import { policyHandlers } from "../operations/index.ts";
import { liveDirectory } from "../parties/index.ts";
import { partyHandler } from "../ports/index.ts";
import { ssoHandlers, Vault } from "../sso/index.ts";

/** What a node has to answer with, for one loaded deployment. */
export interface Means {
  readonly application: Application;
  readonly store: Store;
  readonly sandbox: string | undefined;
  readonly log: Logger;
  /** Hears of each password that the code is given. */
  readonly hide?: (secret: string) => void;
  /** Aborted when the deployment is unloaded. */
  readonly closed: AbortSignal;
}

const providers: readonly ((means: Means) => readonly ServiceHandler[])[] = [
  ({ store, hide = () => {} }) => ssoHandlers(new Vault(store), systemClock, hide),
  ({ application, store }) => [
    partyHandler(application, liveDirectory(store.database, application.parties ?? [], systemClock)),
  ],
  ({ store }) => policyHandlers(store),
  ({ application: { databases = new Databases() }, closed }) => {
    closed.addEventListener("abort", () => databases.close());
    return databaseHandlers(databases);
  },
];

/** Everything that compiled code may ask of its node. */
export function serviceHandlers(means: Means): ServiceHandler[] {
  return providers.flatMap((provide) => provide(means));
}
