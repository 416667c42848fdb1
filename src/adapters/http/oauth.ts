import { z } from "zod";
import { jsonIn } from "../../base/index.ts";
import { bodyOf } from "../../messages/index.ts";
import { SendFailure } from "../send-failure.ts";
import { basicLogin, type Authorizer } from "./authorizers.ts";
import type { HttpClient } from "./client.ts";
import { headerValue, type ClientSettings } from "./settings.ts";

type OAuthSettings = NonNullable<ClientSettings["oauth"]>;

const granted = z.object({
  access_token: z.string().min(1).regex(headerValue),
  expires_in: z.coerce.number().optional(),
});
/** Only the standard's short code is shown, as a description may repeat a credential. */
const refused = z.object({ error: z.string().regex(/^\w{1,64}$/) });
const longestMarginMs = 60_000;

/** OAuth 2 client credentials. All the sends of a port share one token, and one request for the next. */
export class ClientCredentials implements Authorizer {
  readonly #settings: OAuthSettings;
  readonly #server: HttpClient;
  #token: { readonly header: string; readonly renewAt: number } | undefined;
  #fetching: Promise<string> | undefined;

  constructor(settings: OAuthSettings, server: HttpClient) {
    this.#settings = settings;
    this.#server = server;
  }

  header(): string | Promise<string> {
    if (this.#token && this.#server.services.clock.now() < this.#token.renewAt) return this.#token.header;
    return (this.#fetching ??= this.#fetch().finally(() => (this.#fetching = undefined)));
  }

  renew(refusedHeader: string | undefined): boolean {
    if (this.#token?.header === refusedHeader) this.#token = undefined;
    return true;
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  async #fetch(): Promise<string> {
    const { clientId, clientSecret, scope, parameters, credentialsIn } = this.#settings;
    const { path, services } = this.#server;
    const form = new URLSearchParams({ ...parameters, grant_type: "client_credentials", ...(scope && { scope }) });
    const headers = ["content-type", "application/x-www-form-urlencoded", "accept", "application/json"];
    if (credentialsIn === "header")
      headers.push("authorization", basicLogin(encodeURIComponent(clientId), encodeURIComponent(clientSecret)));
    else
      for (const [name, value] of [
        ["client_id", clientId],
        ["client_secret", clientSecret],
      ])
        form.set(name!, value!);

    const askedAt = services.clock.now();
    const body = bodyOf(form.toString());
    const reply = await this.#server.exchange({ method: "POST", path, headers, body, wantsBody: () => true });
    const answer = jsonIn(reply.body?.bytes?.toString() ?? "");
    const { data } = granted.safeParse(answer);
    if (reply.status >= 300 || !data) throw this.#failure(reply.status, refused.safeParse(answer).data?.error);
    const lifeMs = (data.expires_in || Infinity) * 1000;
    const header = `Bearer ${data.access_token}`;
    this.#token = { header, renewAt: askedAt + lifeMs - Math.min(lifeMs / 10, longestMarginMs) };
    return header;
  }

  #failure(status: number, code: string | undefined): SendFailure {
    return new SendFailure("http.no-token", {
      message: `The token endpoint ${this.#server.address} answered ${status}${code ? ` (${code})` : ""} with no access token.`,
      hint: "Check oauth.tokenUrl, the client's id, secret and scope, and oauth.credentialsIn.",
    });
  }
}
