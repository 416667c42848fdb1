import { badAddress } from "../../dynamic.ts";
import { serverName, type Server } from "../../remote/faults.ts";
import { joinPath } from "./file-server.ts";

export interface RemoteAddress {
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  readonly host?: string | undefined;
  readonly port?: string | undefined;
  readonly folder?: string | undefined;
  readonly name?: string | undefined;
}

// Not a URL: it holds %macros%, masks and spaces as they are.
const addressForm = /^\w+:\/\/(?:([^/:]*)(?::([^/]*))?@)?(?:\[([^\]/]*)\]|([^/:]*))(?::(\d+))?(?:\/(.*\/)?([^/]*))?$/s;

/** As in BizTalk, the path starts in the user's own folder, and a second slash after the host starts it at the root. */
export function parseAddress(address: string): RemoteAddress {
  const [, user, password, ip, host = ip, port, path, name] = addressForm.exec(address) ?? [];
  return { user, password, host, port, folder: path?.replace(/(?<=.)\/$/, ""), name: name || undefined };
}

/** A dynamic send's address may be made from a message. */
export function parseDynamicAddress(address: string): RemoteAddress {
  if (address.split(/[/\\]/).includes("..")) throw badAddress("An address may not step out of a folder with ..");
  return parseAddress(address);
}

export function urlOf(server: Server, folder: string, name: string): string {
  return `${server.protocol}://${serverName(server)}/${joinPath(folder, name)}`;
}
