import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../base/index.ts";
import { endpointOf, testNode } from "../test-support/rigs.ts";
import { httpAdapter } from "./http-adapter.ts";
import { partner } from "./test-support/partner.ts";

const senderOf = (node, settings, services?) =>
  node.sender(endpointOf(httpAdapter.send, { url: `${node.listener.url}/orders`, ...settings }), services);

async function withOAuth(
  settings = {},
  grant = (n) => [200, JSON.stringify({ access_token: `t${n}`, expires_in: 600 })],
) {
  const node = await testNode();
  const state = { revoked: "", aheadMs: 0 };
  const grants = partner(node, "/token", () => grant(grants.length));
  const calls = partner(node, "/orders", ({ headers }) => [headers.authorization === state.revoked ? 401 : 200]);
  const oauth = { tokenUrl: `${node.listener.url}/token`, clientId: "shop", clientSecret: "s:cret", ...settings };
  const clock = { after: (ms, run) => systemClock.after(ms, run), now: () => systemClock.now() + state.aheadMs };
  const sender = await senderOf(node, { oauth }, { clock });
  return { state, grants, calls, send: () => sender.send(node.outgoing("<a/>")) };
}

test("OAuth 2: sends share a token, which is renewed before it expires and when it is refused", async () => {
  const { state, grants, calls, send } = await withOAuth({ scope: "orders write" });
  await Promise.all([send(), send(), send()]);
  state.aheadMs = 550_000;
  await send();
  state.revoked = "Bearer t2";
  await send();
  expect(calls.map(({ headers }) => headers.authorization.slice(7))).toEqual(["t1", "t1", "t1", "t2", "t2", "t3"]);
  expect(grants[0].body).toBe("grant_type=client_credentials&scope=orders+write");
  expect(grants[0].headers.authorization).toBe(`Basic ${btoa("shop:s%3Acret")}`);
});

test("OAuth 2: a refused client is named by its code alone, and the port recovers", async () => {
  const refusal = [401, JSON.stringify({ error: "invalid_client", error_description: "s:cret is wrong" })];
  const answers = [refusal, [200, "<html>Sign in</html>"], [200, '{"access_token":"t"}']];
  const { grants, calls, send } = await withOAuth({ credentialsIn: "body" }, (n) => answers[n - 1]);
  await expect(send()).rejects.toThrow(/\/token answered 401 \(invalid_client\) with no access token\.$/);
  await expect(send()).rejects.toMatchObject({ code: "http.no-token" });
  await send();
  expect([calls.length, grants[0].body]).toEqual([1, expect.stringContaining("client_id=shop&client_secret=s%3Acret")]);
});

test("ADP-18 ADP-19 signs in by Digest, and keeps the nonce", async () => {
  const node = await testNode();
  const md5 = (text) => createHash("md5").update(text).digest("hex");
  const calls = partner(node, "/orders", ({ headers: { authorization = "" } }) => {
    const [, cnonce, nc] = /cnonce="(\w+)".* nc=(\w+)/.exec(authorization) ?? [];
    const right = md5(`${md5("ann:shop:pw")}:n1:${nc}:${cnonce}:auth:${md5("POST:/orders")}`);
    const challenge = { "www-authenticate": 'Digest realm="shop", qop="auth,auth-int", nonce="n1"' };
    return authorization.includes(`response="${right}"`) ? [200] : [401, "", challenge];
  });
  const sender = await senderOf(node, { user: "ann", password: "pw", authentication: "digest" });
  await sender.send(node.outgoing("<a/>"));
  await sender.send(node.outgoing("<a/>"));
  expect(calls.map(({ headers }) => /nc=0*(\d+)/.exec(headers.authorization)?.[1])).toEqual([undefined, "1", "2"]);
  const wrong = await senderOf(node, { user: "ann", password: "no", authentication: "digest" });
  await expect(wrong.send(node.outgoing("<a/>"))).rejects.toThrow("401");
});

test("ADP-18 sends through a proxy, with its login", async () => {
  const node = await testNode();
  const seen = [];
  const proxy = createServer(
    ({ url, headers }, response) => (seen.push(url, headers["proxy-authorization"]), response.end()),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const sender = await senderOf(node, {
    proxy: { url: `http://127.0.0.1:${proxy.address().port}`, user: "u", password: "p" },
  });
  await sender.send(node.outgoing("<a/>"));
  expect(seen).toEqual([`${node.listener.url}/orders`, `Basic ${btoa("u:p")}`]);
});
