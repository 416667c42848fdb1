import { expect, test } from "vitest";
import { oidcSettingsOf } from "../access/index.ts";
import { environment, withProvider } from "./test-support/identity-provider.ts";
import { Browser, listen, servedApi } from "./test-support/served-api.ts";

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

test("a provider that takes the client's secret only in a header gets it there", async () => {
  const { url, visit, land } = await withProvider({}, { clientAuthMethods: ["client_secret_basic"] });
  const browser = new Browser(url);
  expect(await land(browser, await visit(browser, "a1"))).toBe("/");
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
