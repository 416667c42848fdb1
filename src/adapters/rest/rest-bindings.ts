import { propertyKey } from "../../messages/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { channelOf } from "../wcf/channels.ts";
import { xmlOption } from "../wcf/configuration.ts";
import { clientOptions, serverOptions } from "../wcf/http-options.ts";
import { splitHeaders } from "./content-types.ts";

export function receiveOptions(address: string, options: BindingOptions): WrittenSettings {
  const { settings } = serverOptions(address, channelOf(options), options);
  const { contentType, headers } = headerOptions(options);
  const { method, operations, variables } = mappingOptions(options);
  return {
    ...settings,
    operations: method === undefined ? operations : [{ method, path: "*" }],
    variables,
    responseContentType: contentType,
    responseHeaders: headers,
  };
}

export function sendOptions(url: string, options: BindingOptions): WrittenSettings {
  const suppressed = options.text("SuppressMessageBodyForHttpVerbs")?.split(/[\s,;]+/) ?? [];
  return {
    ...clientOptions(url, channelOf(options), options),
    ...mappingOptions(options),
    ...headerOptions(options),
    withoutBody: [...new Set(["GET", "HEAD", "DELETE", ...suppressed.filter(Boolean)])],
  };
}

function headerOptions(options: BindingOptions): { contentType?: string; headers?: Record<string, string> } {
  const { contentType, others } = splitHeaders(options.text("HttpHeaders"));
  return { contentType, headers: others.length > 0 ? Object.fromEntries(others) : undefined };
}

/** `HttpMethodAndUrl` is one method, or a `BtsHttpUrlMapping`. */
export function mappingOptions(options: BindingOptions): { method?: string; operations?: object[]; variables: object } {
  // WCF-Custom has these whatever its binding, but with webHttpBinding there is no envelope for them to steer.
  options.ignore("InboundBodyLocation", "InboundNodeEncoding", "OutboundBodyLocation", "OutboundXmlTemplate");
  options.ignore("PropagateFaultMessage", "StaticAction");
  const variables = Object.fromEntries(
    (xmlOption(options, "VariablePropertyMapping")?.childrenNamed("Variable") ?? []).map((each) => [
      each.attribute("Name") ?? "",
      propertyKey(each.attribute("PropertyNamespace") ?? "", each.attribute("PropertyName") ?? ""),
    ]),
  );
  const text = options.text("HttpMethodAndUrl")?.trim();
  if (!text?.startsWith("<")) return { method: text || undefined, variables };
  const operations = (xmlOption(options, "HttpMethodAndUrl")?.childrenNamed("Operation") ?? []).map((each) => ({
    name: each.attribute("Name") ?? "",
    method: each.attribute("Method") || "POST",
    path: each.attribute("Url") ?? "",
  }));
  return { operations: operations.length > 0 ? operations : undefined, variables };
}
