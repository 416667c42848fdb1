import type { ClientAuth, Configuration, IDToken } from "openid-client";
import { describeError, WaybillError } from "../base/index.ts";
import type { Identity } from "./credentials.ts";
import { roleNames, type Role } from "./roles.ts";

export interface OidcSettings {
  readonly issuer: URL;
  readonly clientId: string;
  readonly clientSecret: string | undefined;
  readonly scopes: string;
  readonly claims: { readonly name: string; readonly groups: string; readonly party: string };
  /** The groups that give each role, from the most powerful down. */
  readonly groups: readonly (readonly [Role, readonly string[]])[];
}

/** What the browser keeps while it is at the provider. */
export interface OidcAttempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

const prefix = "WAYBILL_OIDC_";
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** From a node's environment, so that the client's secret is never stored. Undefined if no provider is named. */
export function oidcSettingsOf(environment: NodeJS.ProcessEnv): OidcSettings | undefined {
  const read = (name: string): string | undefined => environment[prefix + name]?.trim() || undefined;
  const bad = (message: string): WaybillError => new WaybillError("oidc.bad-setting", { message, blame: "usage" });
  const address = read("ISSUER");
  const clientId = read("CLIENT_ID");
  if (address === undefined && clientId === undefined) return undefined;
  if (address === undefined || clientId === undefined) throw bad(`Set both ${prefix}ISSUER and ${prefix}CLIENT_ID.`);
  const issuer = URL.canParse(address) ? new URL(address) : undefined;
  if (!issuer || !(issuer.protocol === "https:" || (issuer.protocol === "http:" && loopback.test(issuer.hostname))))
    throw bad(`${prefix}ISSUER must be an https:// address.`);
  const groups = roleNames.map((role) => {
    const names = read(`${role.toUpperCase()}S`)?.split(",") ?? [];
    return [role, names.map((name) => name.trim()).filter(Boolean)] as const;
  });
  if (groups.every(([, names]) => names.length === 0))
    throw bad(`Nobody would have a role. Name the provider's groups in ${prefix}ADMINISTRATORS or ${prefix}OPERATORS.`);
  return {
    issuer,
    clientId,
    clientSecret: read("CLIENT_SECRET"),
    scopes: read("SCOPES") ?? "openid profile email",
    claims: {
      name: read("NAME_CLAIM") ?? "preferred_username",
      groups: read("GROUPS_CLAIM") ?? "groups",
      party: read("PARTY_CLAIM") ?? "party",
    },
    groups,
  };
}

/** Logs people in at an OpenID Connect provider, by the authorization code flow with PKCE. */
export class OidcProvider {
  readonly #settings: OidcSettings;
  #configuration: Configuration | undefined;

  constructor(settings: OidcSettings) {
    this.#settings = settings;
  }

  async begin(callback: string): Promise<{ url: string; attempt: OidcAttempt }> {
    const client = await import("openid-client");
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: callback,
      scope: this.#settings.scopes,
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, attempt };
  }

  /** `answer` is the address that the provider sent the browser to. Whoever is in none of the groups has no identity. */
  async finish(answer: URL, attempt: OidcAttempt): Promise<{ name: string; subject: string; identity?: Identity }> {
    const claims = await this.#claims(answer, attempt);
    const { claims: names, groups } = this.#settings;
    const text = (claim: unknown): string | undefined => (typeof claim === "string" && claim) || undefined;
    const name = text(claims[names.name]) ?? text(claims.email) ?? claims.sub;
    const memberships: unknown[] = [claims[names.groups]].flat();
    const role = groups.find(([, wanted]) => wanted.some((group) => memberships.includes(group)))?.[0];
    const party = role === "partner" ? text(claims[names.party]) : null;
    const identity = role && party !== undefined ? ({ name, role, party, via: "oidc" } as const) : undefined;
    return { name, subject: claims.sub, identity };
  }

  async #claims(answer: URL, { state, nonce, verifier }: OidcAttempt): Promise<IDToken> {
    const client = await import("openid-client");
    const configuration = await this.#discover();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client.authorizationCodeGrant(configuration, answer, checks);
      const claims = tokens.claims()!;
      // Some providers put the groups in the ID token, and others give them only when asked.
      if (this.#settings.claims.groups in claims || !configuration.serverMetadata().userinfo_endpoint) return claims;
      return { ...(await client.fetchUserInfo(configuration, tokens.access_token, claims.sub)), ...claims };
    } catch (cause) {
      const said = (cause as { error?: unknown }).error;
      const why = typeof said === "string" ? said : describeError(cause);
      throw new WaybillError("oidc.refused", {
        message: `The identity provider did not confirm the login (${why}).`,
        cause,
      });
    }
  }

  async #discover(): Promise<Configuration> {
    const client = await import("openid-client");
    const { issuer, clientId, clientSecret } = this.#settings;
    const options = { timeout: 10, execute: issuer.protocol === "http:" ? [client.allowInsecureRequests] : [] };
    // Providers disagree on how to decode a secret in a header, so that is only for those that take nothing else.
    const logIn: ClientAuth = (server, ...request) => {
      const takesBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
      const method =
        clientSecret === undefined ? client.None : takesBody ? client.ClientSecretPost : client.ClientSecretBasic;
      method(clientSecret)(server, ...request);
    };
    try {
      return (this.#configuration ??= await client.discovery(issuer, clientId, clientSecret, logIn, options));
    } catch (cause) {
      throw new WaybillError("oidc.unreachable", {
        message: `The identity provider ${issuer.href} cannot be used (${describeError(cause)}).`,
        blame: "environment",
        cause,
      });
    }
  }
}
