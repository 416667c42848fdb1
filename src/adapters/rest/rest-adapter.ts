import { defineAdapter, invalidIf } from "../definition.ts";
import { settingsFromContext } from "../dynamic.ts";
import { clientEndpoint, lintClient, lintServer, serverEndpoint, serverSource } from "../http/endpoints.ts";
import type { Surroundings } from "../surroundings.ts";
import { dynamicProperties } from "../wcf/http-options.ts";
import { receiveOptions, sendOptions } from "./rest-bindings.ts";
import { RestCaller } from "./rest-caller.ts";
import { RestService } from "./rest-service.ts";
import { propertiesOf, receiveSettings, sendSettings, type RestOperation } from "./settings.ts";
import { UrlTemplate } from "./url-templates.ts";

interface Templated {
  readonly path?: string | undefined;
  readonly operations?: readonly RestOperation[] | undefined;
  readonly variables: Record<string, string>;
}

const steeringProperties = dynamicProperties(
  "HttpMethodAndUrl VariablePropertyMapping HttpHeaders SuppressMessageBodyForHttpVerbs",
);

export const restAdapter = defineAdapter({
  name: "rest",
  summary: "Serves and calls REST services, with methods, URL templates and variables.",
  transportTypes: ["WCF-WebHttp"],
  wcfBindings: ["webHttpBinding"],
  receive: {
    settings: receiveSettings,
    twoWay: true,
    complete: withPropertyKeys,
    lint: lintServer,
    source: serverSource,
    fromBinding: receiveOptions,
    endpoint(settings) {
      const route = `${settings.route.replace(/\/$/, "")}/*`;
      const endpoint = serverEndpoint(
        "WCF-WebHttp",
        settings,
        (services) => new RestService(settings, services),
        route,
      );
      return { ...endpoint, promotes: Object.values(settings.variables) };
    },
  },
  send: {
    settings: sendSettings,
    twoWay: true,
    complete: withPropertyKeys,
    lint(settings) {
      const { url, method, path, operations } = settings;
      const names = operations?.map(({ name }) => name) ?? [];
      return [
        ...lintClient(settings),
        ...invalidIf(/\{\w+\}/.test(url), "url", "Write variables in path, and only what comes before them in url."),
        ...invalidIf(operations && (method ?? path), "operations", "With operations, leave out method and path."),
        ...invalidIf(new Set(names).size < names.length, "operations", "Give each operation a name of its own."),
      ];
    },
    fromBinding: sendOptions,
    dynamic: {
      prefixes: [],
      settings: (address, context) =>
        settingsFromContext(context, steeringProperties, (options) => sendOptions(address, options)),
    },
    endpoint: (settings, isFromEnvironment) =>
      clientEndpoint("WCF-WebHttp", settings, isFromEnvironment, (client) => new RestCaller(settings, client).send),
  },
});

/** A variable may name its property as a filter does. From here on, each has that property's key. */
function withPropertyKeys<Settings extends Templated>(settings: Settings, surroundings: Surroundings): Settings {
  const paths = [settings.path ?? "", ...(settings.operations ?? []).map(({ path }) => path)];
  const propertyOf = propertiesOf(settings.variables);
  const names = paths.flatMap((path) => new UrlTemplate(path).variables);
  return {
    ...settings,
    variables: Object.fromEntries(names.map((name) => [name, surroundings.propertyKey(propertyOf(name))])),
  };
}
