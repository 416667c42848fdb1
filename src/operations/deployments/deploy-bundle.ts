import type { z } from "zod";
import {
  cannotRun,
  createBundle,
  importsIn,
  linkedRelease,
  loadBundle,
  loadPackaging,
  runnableOf,
  withoutSecrets,
  type Bundle,
} from "../../applications/index.ts";
import { describeFinding } from "../../base/index.ts";
import { settled, type deploymentResult } from "./application-shapes.ts";
import { withStoredSecrets } from "./bundle-secrets.ts";
import { deploy, referencesAmong, storedBundle, type DeployOptions } from "./deployment.ts";
import { deployedApplications, type DeployedApplication } from "../manifest.ts";
import type { OperationContext } from "../operation.ts";

export type DeploymentResult = z.input<typeof deploymentResult>;

export interface BundleDeployment extends Pick<DeployOptions, "dryRun" | "replace" | "moves" | "amends"> {
  /** In place of the name in its settings. */
  readonly name?: string | undefined;
  /** For an application whose settings give none. */
  readonly fallbackName?: string | undefined;
}

/** Compiles a bundle against the store's applications, deploys it, and says what that changed. */
export async function deployBundle(
  given: Bundle,
  { name: chosenName, fallbackName, ...options }: BundleDeployment,
  context: OperationContext,
): Promise<DeploymentResult> {
  const { store, clock, caller } = context;
  const findReference = referencesAmong(store, await deployedApplications(store));
  const bundle = await withStoredSecrets(store, withoutSecrets(given));
  const loaded = runnableOf(await loadBundle(bundle, { environment: process.env, findReference }));
  // BizTalk refuses such an import even for a port that is switched off.
  const imported = options.amends?.restores ? undefined : importsIn(given).at(-1);
  const missing = loaded.warnings.filter(
    ({ code, file }) => imported && file === imported && code.endsWith(".not-found"),
  );
  if (missing.length > 0) throw cannotRun(missing.map(describeFinding), "The bindings have");
  const written = loaded.outline();
  const outline = { ...written, isNamed: written.isNamed || chosenName !== undefined };
  const name = chosenName ?? (written.isNamed ? undefined : fallbackName) ?? loaded.application.name;
  const deployed = await deploy(store, { ...loaded.application, name }, loaded.bundle, {
    ...options,
    sandbox: false,
    onStart: false,
    outline,
    by: caller.name,
    clock,
  });
  const old = deployed.before.find((one) => !deployed.after.some(({ release }) => release === one.release));
  const before = old && { outline: old.outline, bundle: await bundleOf(old, context) };
  return {
    ...(await settled(deployed, context)),
    application: deployed.name,
    differences: deployed.changed
      ? (await loadPackaging()).differences(before, { outline, bundle: deployed.bundle })
      : [],
    warnings: loaded.warnings.map(describeFinding),
  };
}

/** Deploys an application's current bundle again, with other files. */
export async function amend(
  application: DeployedApplication,
  edit: (files: Map<string, Buffer>) => Map<string, Buffer>,
  { summary, dryRun }: { readonly summary: string; readonly dryRun?: boolean },
  context: OperationContext,
): Promise<DeploymentResult> {
  const { name, release } = application;
  const bundle = await bundleOf(application, context);
  const amended = createBundle({ ...bundle, files: edit(new Map(bundle.files)) });
  return deployBundle(amended, { name, dryRun, amends: { release, summary } }, context);
}

/** Without its references. */
export function bundleOf(application: DeployedApplication, { store }: OperationContext): Promise<Bundle> {
  return storedBundle(store, linkedRelease(application, []));
}
