import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { guessesPerAddress, guessesPerName, guessWindowMs, linkMs } from "../access/index.ts";
import { LoginLimit } from "../access/login-limit.ts";
import { systemClock } from "../base/index.ts";
import {
  addUser,
  createLoginLink,
  endUserSessions,
  listTokens,
  removeUser,
  revokeToken,
  setUserPassword,
  setUserRole,
} from "../operations/index.ts";
import { describeOnPostgres } from "../stores/test-support/postgres-server.ts";
import { callApi } from "./client.ts";
import { Browser, servedApi } from "./test-support/served-api.ts";

const password = "correct horse b\u00e4ttery";
const hourMs = 3_600_000;

async function withUser(address?: string, more?: Parameters<typeof servedApi>[1]) {
  const api = await servedApi(address, more);
  await api.local(addUser, { name: "Ops", role: "operator", password });
  return { ...api, browser: new Browser(api.url) };
}

function onEachStore(newStore: () => Promise<string | undefined>) {
  test("a session follows its user's role, and ends with a new password, a logout, removal or its time", async () => {
    const { browser, local, advance, trail } = await withUser(await newStore());
    expect(await browser.logIn(" OPS ", password.normalize("NFD"))).toBe(200);
    expect(await browser.session()).toEqual({ name: "ops", role: "operator", party: null, via: "password" });
    await local(setUserRole, { name: "ops", role: "reader" });
    expect(await browser.session()).toMatchObject({ role: "reader" });

    const endings = [
      () => local(setUserPassword, { name: "ops", password }),
      async () => {
        const kept = [...browser.cookies];
        await browser.send("POST", "/api/logout");
        for (const [name, value] of kept) browser.cookies.set(name, value);
      },
      () => advance(12 * hourMs),
      () => local(removeUser, { name: "ops" }),
    ];
    for (const [index, end] of endings.entries()) {
      if (index > 0) expect(await browser.logIn("ops", password)).toBe(200);
      await end();
      expect(await browser.session(), String(end)).toBe(401);
    }
    expect(
      (await trail("users")).map(({ user, via, operation, outcome }) => `${user} ${via} ${operation} ${outcome}`),
    ).toEqual(["add", "setRole", "setPassword", "remove"].map((verb) => `root local users.${verb} done`));
    expect(await trail("session.logout")).toMatchObject([{ user: "ops", address: "127.0.0.1" }]);
  });

  test("a token works until it expires or is revoked, and is no session", async () => {
    const { url, local, advance, tokenFor } = await servedApi(await newStore());
    const [first, second] = [await tokenFor("reader", "first"), await tokenFor("reader", "second")];
    const who = (token: string) =>
      callApi("GET /session", {}, { url, token }).then(
        ({ name }) => name,
        ({ status }) => status,
      );
    expect(await who(first)).toBe("first");
    expect((await local(listTokens, {})).items.map(({ usedAt }) => usedAt !== null)).toEqual([true, false]);
    const browser = new Browser(url);
    expect((await browser.fetch(`/api/login/link?code=${first}`)).headers.get("location")).toContain("error");
    await local(revokeToken, { name: "first" });
    expect([await who(first), await who(second)]).toEqual([401, "second"]);
    advance(90 * 24 * hourMs);
    expect(await who(second)).toBe(401);
  });

  test("a login link works once, and only for ten minutes", async () => {
    const { url, local, advance } = await servedApi(await newStore());
    const { path } = await local(createLoginLink, {});
    expect((await fetch(url + path, { method: "HEAD" })).status).toBe(401);
    const browsers = [new Browser(url), new Browser(url)];
    const answers = await Promise.all(browsers.map((browser) => browser.fetch(path)));
    expect(answers.map(({ headers }) => headers.get("location")!).sort()).toEqual([
      "/",
      "/login?error=access.link-used",
    ]);
    const winner = browsers.find(({ cookies }) => cookies.size > 0)!;
    expect(await winner.session()).toMatchObject({ name: "root", role: "administrator", via: "link" });
    expect(await local(endUserSessions, { name: "Root" })).toEqual({ ended: 1 });
    expect(await winner.session()).toBe(401);

    const late = await local(createLoginLink, {});
    advance(linkMs);
    expect((await winner.fetch(late.path)).headers.get("location")).toContain("access.link-used");
  });

  test("guesses are limited by name and by address, however many come at once", async () => {
    const limit = new LoginLimit((await servedApi(await newStore())).store.database, systemClock);
    const admitted = async (count: number, guess: (index: number) => Promise<void>) =>
      (await Promise.allSettled(Array.from({ length: count }, (_, index) => guess(index)))).filter(
        ({ status }) => status === "fulfilled",
      ).length;
    expect(await admitted(30, (index) => limit.admit("ops", `address ${index}`))).toBe(guessesPerName);
    expect(await admitted(70, (index) => limit.admit(`name ${index}`, "one address"))).toBe(guessesPerAddress);
  });
}

describe("on SQLite", () => onEachStore(async () => undefined));
describeOnPostgres("on PostgreSQL", (server) => onEachStore(async () => server.url(await server.newDatabase())));

test("a new store has no user, and a wrong name hears what a wrong password does", async () => {
  const { url, local, trail } = await servedApi();
  const refusal = async (name: string) =>
    (await new Browser(url).send("POST", "/api/login", { name, password: "admin" })).json();
  const unknown = await refusal("admin");
  await local(addUser, { name: "ops", role: "operator", password });
  expect(await refusal("ops")).toEqual(unknown);
  expect(unknown).toMatchObject({ code: "access.wrong-password" });
  expect((await trail("session")).map(({ user, outcome }) => `${user} ${outcome}`)).toEqual([
    "(unknown) refused",
    "ops refused",
  ]);
});

test("after too many failures even the right password waits, until the time is up", async () => {
  const { browser, store, advance } = await withUser();
  const limit = new LoginLimit(store.database, systemClock);
  for (let guess = 1; guess < guessesPerName; guess++) await limit.admit("ops", undefined);
  expect(await browser.logIn("ops", "not the password")).toBe(401);
  const refused = await browser.send("POST", "/api/login", { name: "ops", password });
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "900"]);
  advance(guessWindowMs);
  expect(await browser.logIn("ops", password)).toBe(200);
});

test("a session acts only for the console's own pages", async () => {
  const { browser } = await withUser();
  const login = await browser.send("POST", "/api/login", { name: "ops", password });
  expect(login.headers.get("set-cookie")).toMatch(/Path=\/api;.*HttpOnly; SameSite=Strict/);
  const body = JSON.stringify({ filter: { status: "suspended" } });
  const plain = { method: "POST", body, headers: { "content-type": "application/json" } };
  for (const path of ["/api/instances/resume", "/api/logout", "/api/login"])
    expect(await (await browser.fetch(path, plain)).json(), path).toMatchObject({ code: "access.cross-site" });
  expect((await browser.fetch("/api/instances", { headers: { "sec-fetch-site": "same-site" } })).status).toBe(403);
  const asked = await browser.fetch("/api/instances/resume", {
    method: "OPTIONS",
    headers: { origin: "http://other.test" },
  });
  expect(asked.headers.get("access-control-allow-origin")).toBeNull();
  expect((await browser.send("POST", "/api/instances/resume", JSON.parse(body))).status).toBe(200);
});

test("behind a proxy the cookie is for HTTPS alone, and only a trusted proxy names the caller's address", async () => {
  for (const [trustedProxies, address] of [
    [undefined, "127.0.0.1"],
    ["127.0.0.1", "192.0.2.7"],
  ]) {
    const { browser, trail } = await withUser(undefined, () => ({
      consoleUrl: "https://waybill.test",
      trustedProxies,
    }));
    const login = await browser.send(
      "POST",
      "/api/login",
      { name: "ops", password },
      { "x-forwarded-for": "192.0.2.7" },
    );
    expect(login.headers.get("set-cookie")).toContain("Secure");
    expect(await trail("session")).toMatchObject([{ address }]);
  }
});

test("users change their own password by giving the old one, and the store's bytes hold no password, token or session", async () => {
  const { browser, folder, tokenFor } = await withUser();
  const token = await tokenFor("reader");
  await browser.logIn(password, "typed into the wrong field");
  await browser.logIn("ops", password);
  const [session] = browser.cookies.values();
  const change = async (current: string) =>
    (await browser.send("PUT", "/api/session/password", { current, password: "another long one" })).status;
  expect([await change("wrong"), await change(password), await browser.session()]).toEqual([401, 200, 401]);
  expect(await browser.logIn("ops", "another long one")).toBe(200);
  const files = readdirSync(folder).filter((name) => name.startsWith("store.db"));
  const bytes = Buffer.concat(files.map((name) => readFileSync(join(folder, name))));
  expect(bytes.includes("session.changePassword")).toBe(true);
  expect([password, "another long one", token, session!].filter((secret) => bytes.includes(secret))).toEqual([]);
});

test("what cannot be recorded is not done, and what fails is recorded", async () => {
  const { store, local, trail, tokenFor } = await servedApi();
  await expect(local(removeUser, { name: "nobody" })).rejects.toMatchObject({ code: "user.unknown" });
  expect(await trail()).toMatchObject([{ outcome: "failed", detail: { name: "nobody", error: "user.unknown" } }]);
  await store.database.query("DROP TABLE audit");
  await expect(tokenFor("reader")).rejects.toThrow();
  expect(await local(listTokens, {})).toEqual({ items: [] });
});
