import Provider from "oidc-provider";
import { expect, test } from "vitest";
import { oidcSettingsOf } from "../access/index.ts";
import { Browser, listen, servedApi } from "./test-support/served-api.ts";

const accounts: Record<string, object> = {
  a1: { preferred_username: "on-call", groups: ["staff", "integration-ops"] },
  a2: { email: "edi@contoso.test", groups: "suppliers", party: "Contoso" },
  a3: { preferred_username: "visitor", groups: ["staff"] },
  a4: { preferred_username: "no-party", groups: ["suppliers"] },
};

const environment = (issuer: string) => ({
  WAYBILL_OIDC_ISSUER: issuer,
  WAYBILL_OIDC_CLIENT_ID: "waybill",
  WAYBILL_OIDC_CLIENT_SECRET: "the client's secret",
  WAYBILL_OIDC_OPERATORS: "night-shift, integration-ops",
  WAYBILL_OIDC_PARTNERS: "suppliers",
});

async function withProvider() {
  const { server, url: issuer } = await listen();
  const api = await servedApi(undefined, () => ({ oidc: oidcSettingsOf(environment(issuer)) }));
  const provider = new Provider(issuer, {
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

test("a provider's groups give the role and the party, and whoever has neither stays out", async () => {
  const { url, visit, land, trail } = await withProvider();
  const outcome = async (login: string, query?: string) => {
    const browser = new Browser(url);
    return [await land(browser, await visit(browser, login, query)), await browser.session()];
  };
  expect(await (await fetch(`${url}/api/login`)).json()).toEqual({ oidc: true });
  expect(await outcome("a1", "?next=/suspended")).toEqual([
    "/suspended",
    { name: "on-call", role: "operator", party: null, via: "oidc" },
  ]);
  expect(await outcome("a2", "?next=//other.test")).toEqual([
    "/",
    { name: "edi@contoso.test", role: "partner", party: "Contoso", via: "oidc" },
  ]);
  for (const login of ["a3", "a4"]) expect(await outcome(login)).toEqual(["/login?error=oidc.no-role", 401]);
  expect((await trail()).map(({ outcome: how, detail }) => [detail.subject, how])).toEqual([
    ["a1", "done"],
    ["a2", "done"],
    ["a3", "refused"],
    ["a4", "refused"],
  ]);
});

test("a provider cannot give out the name of a local user or a token", async () => {
  const { url, visit, land, tokenFor } = await withProvider();
  await tokenFor("reader", "on-call");
  const browser = new Browser(url);
  expect(await land(browser, await visit(browser, "a1"))).toBe("/login?error=oidc.name-taken");
});

test("a provider's answer is good only in the browser that asked for it", async () => {
  const { url, visit, land } = await withProvider();
  const [asker, other] = [new Browser(url), new Browser(url)];
  const answer = await visit(asker, "a1");
  expect(await land(other, answer)).toBe("/login?error=oidc.expired");
  await other.fetch("/api/login/oidc");
  expect(await land(other, answer)).toBe("/login?error=oidc.refused");
  expect(await other.session()).toBe(401);
  expect(await land(asker, answer)).toBe("/");
});

test("a provider that is down is reported, and settings that cannot work are refused by name", async () => {
  const { server, url: issuer } = await listen();
  server.on("request", (_request, response) => response.writeHead(503).end());
  const { url } = await servedApi(undefined, () => ({ oidc: oidcSettingsOf(environment(issuer)) }));
  expect((await new Browser(url).fetch("/api/login/oidc")).headers.get("location")).toBe(
    "/login?error=oidc.unreachable",
  );

  expect(oidcSettingsOf({})).toBeUndefined();
  expect(() => oidcSettingsOf(environment("http://login.example.test"))).toThrow("https://");
  expect(() => oidcSettingsOf({ WAYBILL_OIDC_ISSUER: issuer })).toThrow("WAYBILL_OIDC_CLIENT_ID");
  expect(() => oidcSettingsOf({ WAYBILL_OIDC_ISSUER: issuer, WAYBILL_OIDC_CLIENT_ID: "a" })).toThrow(
    "Nobody would have a role",
  );
});
