import type { Bundle } from "../applications/index.ts";
import type { Interfaces } from "../instances/index.ts";
import type { Deployment } from "../messagebox/index.ts";

/** What is stored beside a bundle, so that commands can know it without compiling it. */
export interface Manifest extends Interfaces {
  readonly name: string;
  readonly sandbox: boolean;
  readonly bundle: Omit<Bundle, "hash" | "files">;
  /** Keys of the properties that are never shown. */
  readonly sensitive: readonly string[];
  readonly queues: readonly string[];
}

export function manifestOf({ manifest }: Deployment): Manifest {
  return JSON.parse(manifest) as Manifest;
}
