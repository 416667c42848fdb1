import type { Bundle } from "../applications/index.ts";
import type { Interfaces } from "../instances/index.ts";
import type { Deployment, Store } from "../messagebox/index.ts";

/** What is stored beside a bundle, so that commands can know it without compiling it. */
export interface Manifest extends Interfaces {
  readonly name: string;
  readonly sandbox: boolean;
  readonly bundle: Omit<Bundle, "hash" | "files">;
  /** Keys of the properties that are never shown. */
  readonly sensitive: readonly string[];
  readonly queues: readonly string[];
  /** The send ports that hold their messages back on purpose. */
  readonly holds?: readonly { readonly port: string; readonly why: "stopped" | "schedule" }[];
  /** The same for orchestrations. */
  readonly orchestrationHolds?: readonly { readonly name: string; readonly why: "stopped" | "cap" }[];
}

export function manifestOf({ manifest }: Deployment): Manifest {
  return JSON.parse(manifest) as Manifest;
}

export async function currentManifest(store: Store): Promise<Manifest | undefined> {
  const current = (await store.deployments.history()).at(-1);
  return current && manifestOf(current);
}
