import type { Adapter } from "../../adapters/index.ts";
import type { Databases } from "../../databases/index.ts";
import type { Hosts } from "./hosts.ts";
import type { Library } from "./library.ts";
import type { Properties } from "./properties.ts";
import type { Verdicts } from "./verdicts.ts";

/** What compiling a port needs to know of its application. */
export interface Scope {
  readonly baseFolder: string;
  /** The sandbox's folder, if ports are to use that in place of their addresses. */
  readonly sandbox: string | undefined;
  readonly adapters: readonly Adapter[];
  readonly databases: Databases;
  readonly hosts: Hosts;
  readonly library: Library;
  readonly properties: Properties;
  readonly verdicts: Verdicts;
}
