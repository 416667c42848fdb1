import { splitPropertyKey } from "../../messages/index.ts";
import { BindingOptions } from "../binding-options.ts";
import { defineAdapter, type SettingProblem, type WrittenSettings } from "../definition.ts";
import { badAddress } from "../dynamic.ts";
import { loadTls } from "./credentials.ts";
import { receiveHttp } from "./http-receiver.ts";
import { openHttpSender } from "./http-sender.ts";
import { routeKey } from "./listener.ts";
import { shownUrl } from "./secrets.ts";
import { receiveSettings, sendSettings, type HttpSendSettings } from "./settings.ts";

/** The context properties that steer a dynamic send. They have the names of the binding's options. */
const dynamicProperties = `ContentType RequestTimeout MaxRedirects AuthenticationScheme Username Password Certificate
  UseSSO UseProxy UseHandlerProxySettings`
  .split(/\s+/)
  .map((name) => `HTTP.${name}`);

export const httpAdapter = defineAdapter({
  name: "http",
  summary: "Takes messages over HTTP and HTTPS, and sends them, one-way or with a reply.",
  transportTypes: ["HTTP"],
  receive: {
    settings: receiveSettings,
    twoWay: true,
    lint: ({ loopBack, tls }, { twoWay }) => [
      ...faultIf(loopBack && !twoWay, "loopBack", "loopBack needs a two-way receive port."),
      ...faultIf(
        tls?.clients && !tls.clientCaFile,
        "tls",
        "tls.clients needs tls.clientCaFile to vouch for the names.",
      ),
    ],
    source: ({ route, tls }) => ({ place: tls ? `HTTPS port ${tls.port}` : `route ${routeKey(route)}` }),
    fromBinding(address, options) {
      refuseSingleSignOn(options, "Set users or tokens in an overlay.");
      options.ignore("Address", "URI", "IsSynchronous");
      return {
        route: `/${address.replace(/^(https?:\/\/[^/]*)?\/?/i, "")}`,
        responseContentType: options.text("ResponseContentType") ?? "text/xml",
        suspendFailedRequests: options.flag("SuspendFailedRequests"),
        returnCorrelationHandle: options.flag("ReturnCorrelationHandle"),
        loopBack: options.flag("LoopBack"),
        keepHeaders: true,
      };
    },
    endpoint: (settings) => ({
      transportType: "HTTP",
      address: settings.route,
      polls: false,
      route: settings.tls ? undefined : settings.route,
      preflight: async (baseFolder) => settings.tls && loadTls(settings.tls, baseFolder),
      receive: (services) => receiveHttp(settings, services),
    }),
  },
  send: {
    settings: sendSettings,
    twoWay: true,
    lint: lintSend,
    fromBinding: (address, options) => ({ contentType: "text/xml", ...sendOptions(address, options) }),
    dynamic: {
      prefixes: ["http://", "https://"],
      settings(address, context) {
        const values = dynamicProperties.map((key) => [splitPropertyKey(key).name, context.text(key) ?? null] as const);
        const options = new BindingOptions(values);
        const settings = sendOptions(address, options);
        const [problem] = options.finish();
        if (problem) throw badAddress(problem.message);
        return settings;
      },
    },
    endpoint(settings, isFromEnvironment) {
      const address = shownUrl(settings.url, isFromEnvironment?.("url") ?? false);
      return {
        transportType: "HTTP",
        address,
        preflight: async (baseFolder) => settings.tls && loadTls(settings.tls, baseFolder),
        open: (services) => openHttpSender(settings, address, services),
      };
    },
  },
});

function sendOptions(url: string, options: BindingOptions): WrittenSettings {
  refuseSingleSignOn(options, "Set user and password in an overlay.");
  const usesHandlerProxy = options.flag("UseHandlerProxySettings") ?? options.flag("UseHandlerSetting");
  if (options.flag("UseProxy") && !usesHandlerProxy) options.unsupported("UseProxy", "Turn it off, and send directly.");
  if (options.text("Certificate") !== undefined) {
    options.unsupported(
      "Certificate",
      "Remove the thumbprint, and set tls.certificateFile and tls.keyFile in an overlay.",
    );
  }
  const scheme = options.text("AuthenticationScheme") ?? "Anonymous";
  if (!/^(anonymous|basic)$/i.test(scheme)) {
    options.unsupported("AuthenticationScheme", `Use Basic, a token or a client certificate in place of ${scheme}.`);
  }
  // The length of a message is always known, so it is never chunked.
  options.ignore("EnableChunkedEncoding", "Username", "Password", "Address", "URI", "UseHandlerSetting");
  options.ignore("ProxyName", "ProxyPort", "ProxyUsername", "ProxyPassword");
  const contentType = options.text("ContentType");
  // An export writes stars, or nothing, in place of a password.
  const password = options.text("Password")?.replace(/^\*+$/, "") || undefined;
  return {
    url,
    // At 0, BizTalk allows three minutes and a little more for size.
    timeout: `${options.number("RequestTimeout") || 180}s`,
    maxRedirects: options.number("MaxRedirects"),
    ...(contentType !== undefined && { contentType }),
    ...(/^basic$/i.test(scheme) && { user: options.text("Username"), password }),
  };
}

function refuseSingleSignOn(options: BindingOptions, remedy: string): void {
  options.ignore("AffiliateApplicationName");
  if (options.flag("UseSSO")) options.unsupported("UseSSO", `Turn it off. ${remedy}`);
}

function lintSend({ url, user, password, token, tls }: HttpSendSettings): SettingProblem[] {
  const problems = [
    ...faultIf(password && !user, "password", "password needs a user."),
    ...faultIf(user && token, "token", "Give a user or a token, not both."),
    ...faultIf(tls && !/^https/i.test(url), "tls", "tls needs a URL that starts with https://."),
    ...faultIf(!tls?.certificateFile !== !tls?.keyFile, "tls", "Give tls.certificateFile and tls.keyFile together."),
  ];
  if (user === undefined || password !== undefined) return problems;
  const message = `The password of ${user} is missing. Set this port's password, in an overlay if it comes from a binding.`;
  return [...problems, { code: "http.password-missing", kind: "warning", key: "user", message, needsOverlay: true }];
}

function faultIf(condition: unknown, key: string, message: string): SettingProblem[] {
  return condition ? [{ code: "http.invalid-settings", kind: "invalid", key, message }] : [];
}
