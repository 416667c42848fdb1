import { fileURLToPath } from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { roleNames, type Role } from "../access/index.ts";
import { expectCurrentTables } from "../adapters/test-support/reference.ts";
import { operations, type Operation } from "../operations/index.ts";
import { callApi, splitRoute } from "./client.ts";
import { Browser, servedApi } from "./test-support/served-api.ts";

const all: readonly Operation[] = operations;

/** With a field that no operation has, so that a caller who is let in hears 400, and nothing is done. */
function knock(url: string, { route }: Operation, token?: string) {
  const { method, path, hasBody } = splitRoute(route);
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(hasBody && { "content-type": "application/json" }),
  };
  const address = url + path.replace(/:\w+/g, "x") + (hasBody ? "" : "?noSuchField=1");
  return fetch(address, { method, headers, ...(hasBody && { body: '{"noSuchField":1}' }) });
}

test("ADM-15 every route lets in its roles, and refuses the others, a wrong token and nobody", async () => {
  const api = await servedApi();
  const tokens = new Map<string, string | undefined>([
    ["nobody", undefined],
    ["a wrong token", "waybill_wrong"],
  ]);
  for (const role of roleNames) tokens.set(role, await api.tokenFor(role));
  const [answers, expected]: Record<string, string>[] = [{}, {}];
  for (const operation of all) {
    for (const [who, token] of tokens) {
      const response = await knock(api.url, operation, token);
      const role = roleNames.find((name) => name === who);
      const key = `${operation.route} by ${who}`;
      answers![key] = `${response.status} ${((await response.json()) as { code: string }).code}`;
      expected![key] = !role
        ? "401 access.no-login"
        : operation.roles.includes(role)
          ? "400 operation.bad-input"
          : "403 access.forbidden";
    }
  }
  expect(answers).toEqual(expected);
  expect((await api.trail("users.add")).map(({ user, outcome }) => `${user} ${outcome}`)).toEqual(
    ["operator", "reader", "partner"].map((role) => `${role} refused`),
  );
});

test("ADM-15 readers and partners change nothing, and operators neither configure nor read a body", () => {
  // Single sign-on has rights of its own, by which an administrator hands one application to a named person.
  const callable = (role: Role) => all.filter(({ name, roles }) => roles.includes(role) && !name.startsWith("sso."));
  const changes = (role: Role) =>
    callable(role)
      .filter(({ route, audit }) => audit && !route.startsWith("GET"))
      .map(({ name }) => name);
  expect(changes("reader")).toEqual(["session.changePassword"]);
  expect(changes("partner")).toEqual(["session.changePassword"]);
  expect(changes("operator")).toEqual(
    expect.arrayContaining(["instances.resume", "instances.suspend", "instances.terminate"]),
  );
  const guarded = /^(users|tokens|audit|secrets)\.|\.(deploy|rollback|import|repair|preview|download|variables)$/;
  expect(
    callable("operator")
      .map(({ name }) => name)
      .filter((name) => guarded.test(name)),
  ).toEqual([]);
  expect(all.filter(({ roles }) => !roles.includes("administrator"))).toEqual([]);
});

test("operations have names and routes of their own, audit every PUT and DELETE, and audit no secret", () => {
  expect(new Set(all.map(({ name }) => name)).size).toBe(all.length);
  expect(new Set(all.map(({ route }) => route.replace(/:\w+/g, ":"))).size).toBe(all.length);
  for (const { name, route, audit, input } of all) {
    for (const [, field] of route.matchAll(/:(\w+)/g)) expect(input.shape, name).toHaveProperty(field!);
    if (/^(PUT|PATCH|DELETE)/.test(route)) expect(audit, name).not.toBe(false);
    expect(
      (audit || []).filter((field) => /^(password|token|value|body|bytes)$/.test(field)),
      name,
    ).toEqual([]);
  }
});

test("whatever is under /api needs a login, known or not", async () => {
  const api = await servedApi();
  const headers = { authorization: `Bearer ${await api.tokenFor("reader")}` };
  for (const path of ["/api", "/api/", "/api/nothing", "/api/openapi.json", "/api/instances/x/y"])
    expect((await fetch(api.url + path)).status, path).toBe(401);
  expect((await fetch(`${api.url}/api/nothing`, { headers })).status).toBe(404);
});

test("the OpenAPI document has every operation, and its schemas describe real answers", async () => {
  const api = await servedApi();
  const headers = { authorization: `Bearer ${await api.tokenFor("administrator")}` };
  const get = async (path: string) => (await fetch(api.url + path, { headers })).json();
  const document = (await get("/api/openapi.json")) as { paths: object; components: { schemas: object } };
  const described = Object.values(document.paths).flatMap((methods) => Object.values(methods));
  expect(described).toHaveLength(all.length);
  expect(described).toContainEqual(
    expect.objectContaining({
      operationId: "messages.preview",
      parameters: expect.arrayContaining([
        expect.objectContaining({ name: "id", in: "path", required: true }),
        expect.objectContaining({ name: "offset", in: "query", required: false }),
      ]),
    }),
  );
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, "api");
  const schema = (name: string) => ajv.getSchema(`api#/components/schemas/${name}`)!;
  for (const name of Object.keys(document.components.schemas)) expect(schema(name), name).toBeDefined();
  for (const [name, path] of Object.entries({
    "tokens.list": "tokens",
    "audit.list": "audit",
    "overview.show": "overview",
  }))
    expect(schema(`${name}.output`)(await get(`/api/${path}`)), name).toBe(true);
  expect(schema("tokens.list.output")({ items: [{ name: 1 }] })).toBe(false);
});

test("bad input is refused by name, and changes nothing", async () => {
  const api = await servedApi();
  const token = await api.tokenFor("administrator");
  const post = async (path: string, body: string, type = "application/json") => {
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const response = await fetch(`${api.url}/api${path}`, { method: "POST", headers, body });
    return `${response.status} ${((await response.json()) as { message: string }).message}`;
  };
  expect(await post("/users", "{")).toMatch(/^400 .*JSON/);
  expect(await post("/users", "[]")).toMatch(/^400 .*JSON object/);
  expect(await post("/users", "{}", "text/plain")).toMatch(/^415/);
  expect(await post("/users", '{"name":"a b","role":"boss","password":"short"}')).toMatch(
    /^400 name: .*role: .*password: /,
  );
  expect(await post("/tokens", '{"name":"p","role":"partner"}')).toBe("400 A partner needs a party.");
  expect(await post("/tokens", '{"name":"administrator","role":"reader"}')).toMatch(/^409/);
  expect(await post("/instances/terminate", "{}")).toMatch(/^400 Give either ids, or a filter/);
  expect(await post("/instances/terminate", '{"filter":{"status":"waiting","servce":"A"}}')).toMatch(/^400 .*servce/);
  expect(await post("/instances/terminate?service=A", '{"filter":{"status":"waiting"}}')).toMatch(/^400 .*no query/);
  expect(await post("/instances/resume", '{"ids":["01b8da00-0000-7000-8000-000000000000.1"]}')).toMatch(/^404/);
  const target = { url: api.url, token };
  await expect(callApi("GET /instances", { limit: 0 }, target)).rejects.toMatchObject({ status: 400 });
  await expect(callApi("GET /instances", { service: "a\0" }, target)).rejects.toMatchObject({ status: 400 });
  expect(await callApi("GET /instances", { limit: 5, service: "12" }, target)).toEqual({ items: [], next: null });
  expect(await callApi("GET /users", {}, target)).toEqual({ items: [] });
});

test("a request with no body may still name JSON as its type", async () => {
  const api = await servedApi();
  await api.tokenFor("reader");
  const headers = {
    authorization: `Bearer ${await api.tokenFor("administrator")}`,
    "content-type": "application/json",
  };
  expect((await fetch(`${api.url}/api/tokens/reader`, { method: "DELETE", headers })).status).toBe(200);
  const response = await fetch(`${api.url}/api/tokens`, { method: "POST", headers });
  expect(await response.json()).toMatchObject({ code: "operation.bad-input" });
});

test("a path that cannot be decoded is refused like any other bad request", async () => {
  const response = await fetch(`${(await servedApi()).url}/api/users/100%`);
  expect([response.status, response.headers.get("x-content-type-options"), await response.json()]).toEqual([
    400,
    "nosniff",
    { code: "api.bad-request", message: expect.stringContaining("100%") },
  ]);
});

test("a request that is too large is told the limit", async () => {
  const response = await new Browser((await servedApi()).url).send("POST", "/api/login", { name: "a".repeat(9_000) });
  expect([response.status, await response.json()]).toEqual([
    413,
    { code: "limit.too-large", message: expect.stringContaining("larger than 8,192 bytes") },
  ]);
});

test("every page path serves the console under a strict policy, and only its own files", async () => {
  const { url } = await servedApi();
  const nonces = new Set();
  for (const path of ["/", "/suspended/Billing?code=x", "/messages/1.xml", "/beside.txt"]) {
    const response = await fetch(url + path);
    const [, nonce] = /nonce="(.+?)"/.exec(await response.text())!;
    nonces.add(nonce);
    expect(response.headers.get("content-security-policy")).toContain(
      `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}';`,
    );
    expect(response.headers.get("cache-control")).toBe("no-store");
  }
  expect(nonces.size).toBe(4);
  const script = await fetch(`${url}/assets/main-1a2b.js`);
  expect([await script.text(), script.headers.get("cache-control")]).toEqual([
    "export {};",
    expect.stringContaining("immutable"),
  ]);
  expect((await fetch(`${url}/assets/gone.js`)).status).toBe(404);
  expect((await fetch(`${url}/assets/..%2f..%2fbeside.txt`)).ok).toBe(false);
});

test("docs/api.md lists every operation with its roles (`vitest -u` rewrites it)", () => {
  const rows = all.map(({ route, summary, roles, audit }) => {
    const { method, path } = splitRoute(route);
    const others = roles.filter((role) => role !== "administrator").join(", ");
    return `| \`${method} ${path.replace(/:(\w+)/g, "{$1}")}\` | ${summary} | ${others} | ${audit ? "yes" : ""} |`;
  });
  const table = ["| Route | Does | Other roles | Audited |", "|-|-|-|-|", ...rows].join("\n");
  return expectCurrentTables(fileURLToPath(new URL("../../docs/api.md", import.meta.url)), () => table);
});
