import type { BindingOptions } from "../binding-options.ts";
import { defineAdapter, invalidIf, type WrittenSettings } from "../definition.ts";
import { settingsFromContext } from "../dynamic.ts";
import { connectionIn, routeOf } from "./binding-logins.ts";
import { clientEndpoint, lintClient, lintServer, serverEndpoint, serverSource } from "./endpoints.ts";
import { plainProtocol, plainSender, receiveSettings, sendSettings } from "./plain-http.ts";

/** The context properties that steer a dynamic send. They have the names of the binding's options. */
const dynamicProperties = `ContentType RequestTimeout MaxRedirects AuthenticationScheme Username Password Certificate
  UseSSO UseProxy UseHandlerProxySettings ProxyName ProxyPort`
  .split(/\s+/)
  .map((name) => `HTTP.${name}`);

export const httpAdapter = defineAdapter({
  name: "http",
  summary: "Takes messages over HTTP and HTTPS, and sends them, one-way or with a reply.",
  transportTypes: ["HTTP"],
  receive: {
    settings: receiveSettings,
    twoWay: true,
    lint: (settings, { twoWay }) => [
      ...invalidIf(settings.loopBack && !twoWay, "loopBack", "loopBack needs a two-way receive port."),
      ...lintServer(settings),
    ],
    source: serverSource,
    fromBinding(address, options) {
      options.ignore("Address", "URI", "IsSynchronous");
      return {
        route: routeOf(address),
        responseContentType: options.text("ResponseContentType") ?? "text/xml",
        suspendFailedRequests: options.flag("SuspendFailedRequests"),
        returnCorrelationHandle: options.flag("ReturnCorrelationHandle"),
        loopBack: options.flag("LoopBack"),
        keepHeaders: true,
      };
    },
    endpoint: (settings) => serverEndpoint("HTTP", settings, (services) => plainProtocol(settings, services)),
  },
  send: {
    settings: sendSettings,
    twoWay: true,
    lint: lintClient,
    fromBinding: (address, options) => ({ contentType: "text/xml", ...sendOptions(address, options) }),
    dynamic: {
      prefixes: ["http://", "https://"],
      settings: (address, context) =>
        settingsFromContext(context, dynamicProperties, (options) => sendOptions(address, options)),
    },
    endpoint: (settings, isFromEnvironment) =>
      clientEndpoint("HTTP", settings, isFromEnvironment, (client) => plainSender(settings, client)),
  },
});

function sendOptions(url: string, options: BindingOptions): WrittenSettings {
  // The length of a message is always known, so it is never chunked.
  options.ignore("EnableChunkedEncoding", "Address", "URI");
  const contentType = options.text("ContentType");
  return {
    url,
    // At 0, BizTalk allows three minutes and a little more for size.
    timeout: `${options.number("RequestTimeout") || 180}s`,
    maxRedirects: options.number("MaxRedirects"),
    ...(contentType !== undefined && { contentType }),
    ...connectionIn(options, "Certificate", "ProxyName"),
  };
}
