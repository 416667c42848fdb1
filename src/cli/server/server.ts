import { hostname } from "node:os";
import { join } from "node:path";
import { HttpListener } from "../../adapters/index.ts";
import {
  applicationNamed,
  loadBundle,
  runnableOf,
  type Application,
  type Bundle,
  type LinkedRelease,
} from "../../applications/index.ts";
import {
  createIds,
  describeFinding,
  didYouMean,
  systemClock,
  tuneCollector,
  WaybillError,
  type Logger,
} from "../../base/index.ts";
import {
  createSpoolFolder,
  measureMachine,
  removeFolder,
  WaybillNode,
  withWorkers,
  type Runnable,
} from "../../hosts/index.ts";
import type { Store } from "../../messagebox/index.ts";
import {
  checkKindOfStore,
  currentManifest,
  deploy,
  deployedApplications,
  startReporting,
  storedBundle,
  type Deployed,
  type DeployOptions,
} from "../../operations/index.ts";
import { localCaller, recordLocalAct } from "../call.ts";
import { ConsolePort, type ConsoleOptions } from "./console-port.ts";
import type { LoadedFolder } from "./deploy.ts";
import { createLogger } from "./logger.ts";
import { withStore, type StoreOptions } from "../store-option.ts";
import { print } from "../terminal.ts";

export interface ServeOptions extends StoreOptions, ConsoleOptions {
  readonly port: number;
  readonly listen: string;
  readonly sandbox?: string;
}

export interface Plan {
  /** Empty for all. */
  readonly hosts: readonly string[];
  /** Loads the folder to deploy first. Without it, the store's deployment runs. */
  readonly load?: () => Promise<LoadedFolder>;
  readonly logsEveryHop?: boolean;
  /** A published version of a policy may be edited. */
  readonly editsPolicies?: boolean;
  /** Runs beside the node. It gives a function that ends it. */
  readonly beside?: (server: Server, loaded: LoadedFolder) => Promise<() => Promise<void>>;
}

const closeGraceMs = 500;

/** Runs a node until the process is told to stop. */
export async function serve(options: ServeOptions, plan: Plan): Promise<void> {
  const stopped = stopSignal();
  const log = await createLogger();
  // A mistake in the configuration is told before anything starts.
  const loaded = await plan.load?.();
  await withStore(options, "serve", async (store) => {
    const undo: (() => Promise<void>)[] = [];
    try {
      await store.admitServer();
      const spoolFolder = await createSpoolFolder(store.folder);
      undo.push(() => removeFolder(spoolFolder));
      const listener = await HttpListener.open({ host: options.listen, port: options.port, log });
      undo.push(() => listener.close(closeGraceMs));
      const admin = await ConsolePort.open(options, store, log);
      undo.push(() => admin.listener.close(closeGraceMs));

      const server = new Server({ store, log, spoolFolder, listener, sandbox: options.sandbox }, plan);
      admin.serve(server.node);
      if (loaded) await server.deploy(loaded, true);
      await checkStore(store, options, plan);
      await server.node.start();
      undo.push(() => server.node.stop());
      // With less, a small heap is collected so often that routing slows.
      tuneCollector(100);
      checkListening(server.node);
      const { name, node } = server;
      const facts = { name, hosts: plan.hosts, consoleUrl: admin.url };
      undo.push(await startReporting({ ...facts, node, database: store.database, clock: systemClock }));
      if (loaded && plan.beside) undo.push(await plan.beside(server, loaded));

      await print(`ready ${listener.url} console ${admin.url}\n`);
      await admin.offerLogin();
      log.info({}, `Stopping on ${await stopped}, once the work in hand is done.`);
    } finally {
      for (const step of undo.reverse()) await step();
    }
  });
}

interface Parts {
  readonly store: Store;
  readonly log: Logger;
  readonly spoolFolder: string;
  readonly listener: HttpListener;
  readonly sandbox: string | undefined;
}

/** A node on this machine, with the real clock, disk and network. */
export class Server {
  readonly name = `${hostname()}:${process.pid}`;
  readonly node: WaybillNode;
  readonly log: Logger;
  /** Of the HTTP receive locations. */
  readonly url: string;
  readonly storeAddress: string;
  readonly #parts: Parts;
  readonly #editsPolicies: boolean | undefined;
  readonly #newId = createIds(systemClock);
  #own: LoadedFolder | undefined;
  #ownName: string | undefined;

  constructor(parts: Parts, { hosts, logsEveryHop, editsPolicies }: Plan) {
    const { store, log, spoolFolder, listener } = parts;
    this.#parts = parts;
    this.#editsPolicies = editsPolicies;
    this.log = log;
    this.url = listener.url;
    this.storeAddress = store.address;
    this.node = new WaybillNode({
      name: this.name,
      hosts,
      store,
      log,
      logsEveryHop,
      spoolFolder,
      clock: systemClock,
      newId: this.#newId,
      routing: listener,
      load: (release) => this.#load(release),
      measure: () => measureMachine(spoolFolder),
    });
  }

  async deploy(loaded: LoadedFolder, onStart: boolean): Promise<void> {
    const { log, sandbox } = this.#parts;
    for (const warning of loaded.warnings) log.warn({ code: warning.code }, describeFinding(warning));
    for (const problem of loaded.problems)
      log.error({ code: problem.code }, `Not started: ${describeFinding(problem)}`);
    this.#own = loaded;
    await this.#deployReferences(loaded.bundle);
    const { application, bundle, outline } = loaded;
    const { name, after, isBehind } = await this.#install(application, bundle, {
      sandbox: sandbox !== undefined,
      onStart,
      runsHere: true,
      editsPolicies: this.#editsPolicies,
      outline: outline(),
      by: localCaller().name,
      // Once this node runs, it has loaded the folder itself.
      clock: onStart ? systemClock : undefined,
    });
    this.#ownName = name;
    const others = after.filter((one) => one.name !== name).map((one) => one.name);
    if (onStart && others.length > 0) log.info({}, `The store also holds ${others.join(", ")}, which run too.`);
    if (!isBehind) return;
    log.warn(
      {},
      `The other nodes run a later deployment than this folder, so this one does too. \`waybill deploy\` would roll them back.`,
    );
  }

  async #install(application: Application, bundle: Bundle, options: DeployOptions): Promise<Deployed> {
    const { store } = this.#parts;
    const deployed = await deploy(store, application, bundle, options);
    const { changed, name, version } = deployed;
    if (changed) await recordLocalAct(store, "applications.run", { name, version });
    return deployed;
  }

  /** Deploys the applications that a bundle found in their folders. */
  async #deployReferences({ references = [] }: Bundle): Promise<void> {
    const { store, sandbox } = this.#parts;
    for (const { name, bundle } of references) {
      if (sandbox === undefined && applicationNamed(name, await deployedApplications(store))) continue;
      await this.#deployReferences(bundle);
      const { application, outline } = runnableOf(
        await loadBundle(bundle, { environment: process.env, sandbox }),
        `${name} has`,
      );
      const options = { sandbox: sandbox !== undefined, onStart: false, outline: outline(), by: localCaller().name };
      await this.#install({ ...application, name }, bundle, { ...options, editsPolicies: this.#editsPolicies });
    }
  }

  async #load(release: LinkedRelease): Promise<Runnable> {
    const { store, log, sandbox, spoolFolder } = this.#parts;
    const own = release.name === this.#ownName ? this.#own : undefined;
    const options = { environment: process.env, baseFolder: own?.application.baseFolder, sandbox };
    const { application, bundle } =
      own && !own.bundle.secrets?.size && isRelease(own.bundle, release)
        ? own
        : runnableOf(await loadBundle(await storedBundle(store, release), options), `${release.name} has`);
    return withWorkers(application, bundle, { store, sandbox, log, workersFolder: join(spoolFolder, this.#newId()) });
  }
}

/** A location's own HTTPS port counts as the shared one does: a node that cannot have it does not start. */
function checkListening(node: WaybillNode): void {
  const deaf = node.status().locations.find(({ code }) => code === "http.cannot-listen");
  if (deaf)
    throw new WaybillError("http.cannot-listen", { message: `${deaf.name}: ${deaf.reason}`, blame: "environment" });
}

function isRelease({ hash, references = [] }: Bundle, release: LinkedRelease): boolean {
  const hashes = new Set(references.map(({ bundle }) => bundle.hash));
  return hash === release.hash && release.references.every((one) => hashes.has(one.hash));
}

async function checkStore(store: Store, { sandbox }: ServeOptions, { hosts }: Plan): Promise<void> {
  const manifest = await currentManifest(store);
  checkKindOfStore(store, manifest, sandbox !== undefined);
  const names = [...new Set(manifest?.applications.flatMap(({ outline }) => outline.hosts.map(({ name }) => name)))];
  const wanted = hosts.find((name) => !names.includes(name));
  if (manifest === undefined || wanted === undefined) return;
  throw new WaybillError("host.unknown", {
    message: `The deployment has no host "${wanted}".`,
    hint: didYouMean(wanted, names) ?? `It has ${names.join(", ")}.`,
  });
}

/** A later signal changes nothing: npm and shells pass on one that the whole process group has had already. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, resolve);
  });
}
