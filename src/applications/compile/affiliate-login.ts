import type { SendEndpoint } from "../../adapters/index.ts";
import type { AffiliateLogin } from "../application.ts";
import { childOf, overlay, settingOf, textOf, type Setting } from "../settings/setting.ts";

const mostLoginsKept = 1_000;

/** Stands in for the login that each message brings, so that an adapter that needs one is content. */
export function withLoginToCome(setting: Setting): Setting {
  if (textOf(setting, "affiliateApplication") === undefined) return setting;
  const { place } = childOf(setting, "affiliateApplication")!;
  return overlay(setting, settingOf({ user: "sso", password: "sso" }, place), () => true);
}

export function affiliateLogin(
  application: string | undefined,
  settings: Record<string, unknown> | undefined,
  endpointOf: (settings: Record<string, unknown>) => SendEndpoint,
): AffiliateLogin | undefined {
  if (application === undefined || settings === undefined) return undefined;
  const endpoints = new Map<string, SendEndpoint>();
  return {
    application,
    // The same object for the same login, so that its connections are used again.
    endpointFor(user, password) {
      const key = JSON.stringify([user, password]);
      if (endpoints.size >= mostLoginsKept) endpoints.clear();
      if (!endpoints.has(key)) endpoints.set(key, endpointOf({ ...settings, user, password }));
      return endpoints.get(key)!;
    },
  };
}
