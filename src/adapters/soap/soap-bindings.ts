import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { connectionIn, routeOf } from "../http/binding-logins.ts";
import { choice } from "../remote/bindings.ts";
import { actionOptions } from "../wcf/actions.ts";
import { channelOf } from "../wcf/channels.ts";
import { xmlOption } from "../wcf/configuration.ts";
import { clientOptions, serverOptions } from "../wcf/http-options.ts";

const isAsmx = ({ transportType }: BindingOptions): boolean => /^SOAP$/i.test(transportType);

export function receiveOptions(address: string, options: BindingOptions): WrittenSettings {
  if (isAsmx(options)) {
    options.ignore("URI", "Address");
    return { route: routeOf(address), wrapped: true };
  }
  const channel = channelOf(options);
  const { settings, publishesWsdl } = serverOptions(address, channel, options);
  if (xmlOption(options, "Headers")?.children.length)
    options.unsupported("Headers", "A location is chosen by its path alone. Remove the address headers.");
  return {
    ...settings,
    soapVersion: channel.soapVersion,
    addressing: channel.addressing !== undefined,
    usernameToken: channel.usernameToken,
    publishWsdl: publishesWsdl,
    transportType: options.transportType,
    ...payloadOptions(options),
  };
}

export function sendOptions(url: string, options: BindingOptions): WrittenSettings {
  if (isAsmx(options)) return asmxOptions(url, options);
  const channel = channelOf(options);
  return {
    ...clientOptions(url, channel, options),
    soapVersion: channel.soapVersion,
    addressing: channel.addressing,
    usernameToken: channel.usernameToken ? "text" : undefined,
    timestamp: channel.timestamp,
    transportType: options.transportType,
    ...actionOptions(options),
    soapHeaders: options.text("Headers"),
    propagateFaults: options.flag("PropagateFaultMessage"),
    ...payloadOptions(options),
  };
}

/** The proxy class was generated from the service's WSDL, so that takes its place. */
function asmxOptions(url: string, options: BindingOptions): WrittenSettings {
  options.ignore("URI", "Address", "AssemblyName", "AssemblyPath");
  const byOrchestration = options.flag("UsingOrchestration");
  const [type, method] = [options.text("TypeName"), options.text("MethodName")];
  const timeout = options.number("ClientConnectionTimeout");
  return {
    url,
    soapVersion: options.flag("UseSoap12") ? "1.2" : "1.1",
    timeout: timeout ? `${timeout}ms` : "100s",
    wrapped: true,
    service: byOrchestration ? undefined : type?.split(".").at(-1),
    // The dialog's "[Specify Later]" leaves the method to SOAP.MethodName.
    operation: byOrchestration || method?.startsWith("[") ? undefined : method,
    propagateFaults: false,
    ...connectionIn(options, "ClientCertificate", "ProxyAddress"),
  };
}

export function payloadOptions(options: BindingOptions): WrittenSettings {
  const inbound = choice(options, "InboundBodyLocation", {
    UseBodyElement: "element",
    UseEnvelope: "envelope",
    UseBodyPath: "path",
  });
  const usesTemplate = choice(options, "OutboundBodyLocation", { UseBodyElement: false, UseTemplate: true });
  const encoding = choice(options, "InboundNodeEncoding", {
    Xml: "xml",
    String: "string",
    Base64: "base64",
    Hex: "hex",
  });
  const [path, template] = [options.text("InboundBodyPathExpression"), options.text("OutboundXmlTemplate")];
  if (inbound === "path" && path === undefined) options.invalid("InboundBodyPathExpression", "set, for UseBodyPath");
  return {
    keepEnvelope: inbound === "envelope" || undefined,
    ...(inbound === "path" && { bodyPath: path, bodyEncoding: encoding }),
    template: usesTemplate ? (template ?? '<bts-msg-body encoding="base64"/>') : undefined,
  };
}
