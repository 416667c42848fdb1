import Provider, { type Configuration } from "oidc-provider";
import { oidcSettingsOf } from "../../access/index.ts";
import type { ApiOptions } from "../app.ts";
import { listen, servedApi, type Browser } from "./served-api.ts";

const accounts: Record<string, object> = {
  a1: { preferred_username: "on-call", groups: ["staff", "integration-ops"] },
  a2: { email: "edi@contoso.test", groups: "suppliers", party: "Contoso" },
  a3: { preferred_username: "visitor", groups: ["staff"] },
  a4: { preferred_username: "no-party", groups: ["suppliers"] },
};

export const environment = (issuer: string) => ({
  WAYBILL_OIDC_ISSUER: issuer,
  WAYBILL_OIDC_CLIENT_ID: "waybill",
  WAYBILL_OIDC_CLIENT_SECRET: "the client's secret",
  WAYBILL_OIDC_OPERATORS: "night-shift, integration-ops",
  WAYBILL_OIDC_PARTNERS: "suppliers",
});

/** The API with a real identity provider before it. */
export async function withProvider(more: Partial<ApiOptions> = {}, ofProvider: Configuration = {}) {
  const { server, url: issuer } = await listen();
  const api = await servedApi(undefined, () => ({ ...more, oidc: oidcSettingsOf(environment(issuer)) }));
  const provider = new Provider(issuer, {
    ...ofProvider,
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    clients: [
      {
        client_id: "waybill",
        client_secret: "the client's secret",
        redirect_uris: [`${api.url}/api/login/oidc/callback`],
      },
    ],
    claims: { profile: ["preferred_username", "groups", "party"], email: ["email"] },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...accounts[accountId] }) }),
  });
  const answer = provider.callback();
  server.on("request", (request, response) => void answer(request, response));

  /** Fills in the provider's login and consent forms, and gives the address that it sends the browser back to. */
  async function visit(browser: Browser, login: string, query = "") {
    let next = (await browser.fetch(`/api/login/oidc${query}`)).headers.get("location")!;
    for (const prompts = ["login", "consent"]; !next.startsWith(api.url);) {
      const isForm = next.includes("/interaction/");
      const form = isForm
        ? { method: "POST", body: new URLSearchParams({ prompt: prompts.shift()!, login, password: "any" }) }
        : {};
      next = new URL((await browser.fetch(next, form)).headers.get("location")!, issuer).href;
    }
    return next;
  }
  const land = async (browser: Browser, address: string) => (await browser.fetch(address)).headers.get("location");
  return { ...api, visit, land };
}
