import type { ReceiveEndpoint, SendEndpoint, Sender } from "../adapter.ts";
import { invalidIf, needsOverlayIf, type SettingProblem, type Source } from "../definition.ts";
import { HttpClient } from "./client.ts";
import { loadTls } from "./credentials.ts";
import { routeKey } from "./listener.ts";
import { serveLocation, type ProtocolFor } from "./location.ts";
import { shownUrl } from "./secrets.ts";
import type { ClientSettings, ServerSettings } from "./settings.ts";

/** A location that speaks a protocol over HTTP. `route` is what it serves, if that is more than its own path. */
export function serverEndpoint(
  transportType: string,
  settings: ServerSettings,
  protocolFor: ProtocolFor,
  route = settings.route,
): ReceiveEndpoint {
  return {
    transportType,
    address: settings.route,
    polls: false,
    route: settings.tls ? undefined : route,
    preflight: async (baseFolder) => settings.tls && loadTls(settings.tls, baseFolder),
    receive: (services) => serveLocation(route, settings, protocolFor(services), services),
  };
}

/** A port that speaks a protocol over HTTP. */
export function clientEndpoint(
  transportType: string,
  settings: ClientSettings,
  isFromEnvironment: ((key: string) => boolean) | undefined,
  sendWith: (client: HttpClient) => Sender["send"],
): SendEndpoint {
  const address = shownUrl(settings.url, isFromEnvironment?.("url") ?? false);
  return {
    transportType,
    address,
    preflight: async (baseFolder) => settings.tls && loadTls(settings.tls, baseFolder),
    async open(services) {
      const client = await HttpClient.open(settings, address, services);
      return { send: sendWith(client), close: () => client.close() };
    },
  };
}

export function serverSource({ route, tls }: ServerSettings): Source {
  return { place: tls ? `HTTPS port ${tls.port}` : `route ${routeKey(route)}` };
}

export function lintServer({ tls, requireClientCertificate }: ServerSettings): SettingProblem[] {
  if (tls?.clientCaFile !== undefined) return [];
  const problems = invalidIf(tls?.clients, "tls", "tls.clients needs tls.clientCaFile to vouch for the names.");
  const message =
    "Its callers must show a certificate. Set tls.clientCaFile, in an overlay if it comes from a binding.";
  return [...problems, ...needsOverlayIf(requireClientCertificate, "requireClientCertificate", message)];
}

export function lintClient({ url, user, password, token, oauth, tls }: ClientSettings): SettingProblem[] {
  const problems = [
    ...invalidIf(password && !user, "password", "password needs a user."),
    ...invalidIf(user && token, "token", "Give a user or a token, not both."),
    ...invalidIf(oauth && (user ?? token), "oauth", "With oauth, leave out user and token."),
    ...invalidIf(tls && !/^https/i.test(url), "tls", "tls needs a URL that starts with https://."),
    ...invalidIf(!tls?.certificateFile !== !tls?.keyFile, "tls", "Give tls.certificateFile and tls.keyFile together."),
  ];
  if (user === undefined || password !== undefined) return problems;
  const message = `The password of ${user} is missing. Set this port's password, in an overlay if it comes from a binding.`;
  return [...problems, { code: "http.password-missing", kind: "warning", key: "user", message, needsOverlay: true }];
}
