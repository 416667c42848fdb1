import { z } from "zod";
import { compileXPath } from "../../xml/index.ts";
import { field } from "../fields.ts";
import { boundTo, clientSettings, compiles, serverSettings } from "../http/settings.ts";
import { actionSettings } from "../wcf/actions.ts";
import { clientOptionNames, serverOptionNames, showErrors } from "../wcf/http-options.ts";
import { headersIn } from "./envelopes.ts";
import { nodeEncodings, Template } from "./placement.ts";

const compiled = (description: string, compile: (text: string) => unknown): z.ZodOptional<z.ZodString> =>
  field.text(description).superRefine(compiles(compile)).optional();

const transportType = field
  .text("The transport's name in the context, such as in `BTS.InboundTransportType`.")
  .default("SOAP")
  .meta({ binding: "TransportType" });

/** YAML reads 1.1 as a number, and 1.0 as 1. */
const oneOf = <Name extends string>(...names: [Name, ...Name[]]): z.ZodType<Name> =>
  z.preprocess((value) => names.find((name) => Number(name) === value) ?? value, z.enum(names));

export const payloadSettings = z.strictObject(
  boundTo(
    {
      keepEnvelope: field.flag("The message is the whole envelope, and not the body's first element.").default(false),
      bodyPath: compiled("An XPath from the body's first element. The message is its first match.", compileXPath),
      bodyEncoding: z.enum(nodeEncodings).default("xml").describe("How the match of `bodyPath` holds the message."),
      template: compiled("XML to send, with `<bts-msg-body/>` in the message's place.", (xml) => new Template(xml)),
      wrapped: field.flag("Each parameter of a method is a part of the message, as in ASMX.").default(false),
    },
    {
      keepEnvelope: "InboundBodyLocation",
      bodyPath: "InboundBodyPathExpression",
      bodyEncoding: "InboundNodeEncoding",
      template: "OutboundXmlTemplate",
    },
  ),
);

const publishedOperation = z.strictObject({
  request: field.text("A name under `messages`, a schema's path or .NET name, or a message type."),
  response: field.text("The same, for the reply.").optional(),
  faults: z.array(z.string()).default([]).describe("The same, for the detail of each fault."),
  action: z.string().optional().describe("Unset, it is the operation's name."),
});

export const receiveSettings = z.strictObject({
  ...boundTo(serverSettings.shape, serverOptionNames),
  soapVersion: oneOf("1.1", "1.2").default("1.1").describe("What its WSDL offers. Requests of both are answered."),
  addressing: field.flag("Its WSDL asks for WS-Addressing. Requests with and without are answered.").default(false),
  usernameToken: field.flag("Callers prove one of `users` by a WS-Security username token.").default(false),
  showErrors,
  ...payloadSettings.shape,
  wsdl: field.text("A WSDL file to publish as it is, with this location's address.").optional(),
  operations: z
    .record(z.string(), publishedOperation)
    .optional()
    .describe("The operations to publish, by name, each with `request`, `response`, `faults` and `action`."),
  service: field.text("The service's name in a WSDL that Waybill writes. Unset, it comes from `route`.").optional(),
  namespace: field.text("That WSDL's target namespace. Unset, it is `http://tempuri.org/`.").optional(),
  publishWsdl: field.flag("Answer `?wsdl`.").default(true).meta({ binding: "serviceMetadata" }),
  transportType,
});

export const sendSettings = z.strictObject({
  ...boundTo(clientSettings.shape, clientOptionNames),
  soapVersion: oneOf("1.1", "1.2").default("1.1").describe("The version of requests."),
  addressing: oneOf("1.0", "2004").optional().describe("The version of WS-Addressing headers. Unset, there are none."),
  usernameToken: z
    .enum(["text", "digest"])
    .optional()
    .describe("Send `user` and `password` in a WS-Security username token of this kind, and not in HTTP."),
  timestamp: field.flag("Send a WS-Security timestamp with the username token, as WCF needs.").default(true),
  ...actionSettings,
  soapHeaders: compiled("SOAP headers for each request, inside `<headers>`.", (xml) => headersIn(xml, "It")).meta({
    binding: "Headers",
    secret: true,
  }),
  propagateFaults: field
    .flag("On a two-way port, a fault is the reply. Otherwise it is a failed attempt.")
    .default(true)
    .meta({ binding: "PropagateFaultMessage" }),
  ...payloadSettings.shape,
  wsdl: field.text("The service's WSDL file, which gives actions and, with `wrapped`, parameters.").optional(),
  service: field.text("The service in that WSDL.").optional().meta({ binding: "TypeName" }),
  operation: field
    .text("The WSDL's operation to call. Unset, `BTS.Operation` or the message's root chooses.")
    .optional()
    .meta({ binding: "MethodName" }),
  transportType,
});

export type PayloadSettings = z.output<typeof payloadSettings>;
export type SoapReceiveSettings = z.output<typeof receiveSettings>;
export type SoapSendSettings = z.output<typeof sendSettings>;
