import type { PropertyType } from "./property-keys.ts";

/** The context properties of the SOAP and REST adapters: a prefix, a type, whether they are promoted, and names. */
export const webServiceProperties: readonly (readonly [string, PropertyType, boolean, string])[] = [
  ["WCF", "text", true, "Action To FromAddress ReplyToAddress InboundHttpMethod"],
  ["WCF", "boolean", true, "IsFault"],
  ["WCF", "number", true, "InboundHttpStatusCode"],
  [
    "WCF",
    "text",
    false,
    `InboundHeaders FaultReason OutboundCustomHeaders Headers InboundHttpHeaders InboundHttpStatusDescription HttpHeaders
     OutboundHttpHeaders OutboundHttpStatusCode OutboundHttpStatusDescription HttpMethodAndUrl VariablePropertyMapping
     SuppressMessageBodyForHttpVerbs BindingType BindingConfiguration EndpointBehaviorConfiguration SecurityMode
     TransportClientCredentialType MessageClientCredentialType UserName ClientCertificate SendTimeout ProxyToUse
     ProxyAddress ProxyUserName InboundBodyLocation InboundBodyPathExpression InboundNodeEncoding OutboundBodyLocation
     OutboundXmlTemplate MessageEncoding TextEncoding`,
  ],
  ["SOAP", "text", true, "MethodName"],
  ["SOAP", "text", false, "UnknownHeaders AuthenticationScheme Username"],
  ["SOAP", "number", false, "ClientConnectionTimeout"],
  ["SOAP", "boolean", false, "UseSoap12"],
];
