import type { z } from "zod";
import type { Adapter } from "../../adapters/index.ts";
import { embeddedSecret, isSecretName } from "../../sso/index.ts";
import { applicationSchema } from "../settings/schema.ts";

export type Path = readonly string[];

/** Headers are secret as a whole, but these say nothing of the caller. */
export const harmlessHeader =
  /^(accept[\w-]*|content-[\w-]+|cache-control|odata-[\w-]+|prefer|soapaction|user-agent)$/i;

/** Where the keys are the user's own names, of which one may well end in "token". */
const withoutLogins =
  /^(alerts|messages|maps|components|standIns|adapters|handlers|orchestrations|parties|profile|sendPortGroups)$/;

/** Whether the schema of the application, or that of any adapter, marks the setting as a secret. */
export function isMarkedSecret(path: Path, adapters: readonly Adapter[]): boolean {
  if (path.at(-2) === "headers" && harmlessHeader.test(path.at(-1)!)) return false;
  const [collection, , inner] = path;
  const isSend = collection === "sendPorts";
  if (!isSend && collection !== "receivePorts") return isMarkedIn(applicationSchema, path);
  const own = path.slice(isSend ? (inner === "backup" ? 3 : 2) : 4);
  const schemas = adapters.flatMap((adapter) => adapter[isSend ? "send" : "receive"]?.settings ?? []);
  return schemas.some((schema) => isMarkedIn(schema, own));
}

/** For what no schema describes, such as the settings of a component. */
export function looksSecret(path: Path, text: string): boolean {
  if (withoutLogins.test(path[0]!) || path.at(-1) === "filter") return false;
  return isSecretName(path.at(-1)!) || text.search(embeddedSecret) >= 0;
}

function isMarkedIn(schema: z.core.$ZodType | undefined, path: Path): boolean {
  if (schema === undefined) return false;
  if ((schema as z.ZodType).meta?.()?.["secret"] === true) return true;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const [key, ...rest] = path;
  if ("innerType" in def) return isMarkedIn(def.innerType, path);
  if (def.type === "pipe") return isMarkedIn(def.in, path) || isMarkedIn(def.out, path);
  if (def.type === "union") return def.options.some((option) => isMarkedIn(option, path));
  if (key === undefined) return false;
  if (def.type === "object") return Object.hasOwn(def.shape, key) && isMarkedIn(def.shape[key], rest);
  if (def.type === "record") return isMarkedIn(def.valueType, rest);
  return def.type === "array" && isMarkedIn(def.element, rest);
}
