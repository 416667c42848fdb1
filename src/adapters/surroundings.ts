import type { Sources } from "../base/index.ts";
import type { Databases } from "../databases/index.ts";
import type { PortOperation } from "../orchestrations/index.ts";
import type { DocumentType } from "../schemas/index.ts";

/** What a port's settings may refer to in its application. Files are read as it loads, so that they are deployed. */
export interface Surroundings {
  readonly sources: Sources;
  /** The file that holds the port's settings. */
  readonly file: string;
  /** The operations of the orchestration ports that are bound to a location's receive port. */
  readonly operations: readonly PortOperation[];
  readonly databases: Databases;
  /** By a name under `messages`, a .NET name, a path or a message type. Throws if there is none. */
  document(name: string): DocumentType;
  /** The key of a context property, by any name that a filter could give it. */
  propertyKey(name: string): string;
}
