import type { BindingOptions } from "../binding-options.ts";
import { isWcfCustom } from "../definition.ts";
import { bindingConfiguration, Configuration, timeSpan } from "./configuration.ts";

/** What a WCF binding over HTTP comes to, whichever adapter's options describe it. */
export interface Channel {
  readonly soapVersion: "1.1" | "1.2";
  readonly addressing: "1.0" | "2004" | undefined;
  readonly usesTls: boolean;
  /** `None`, `Basic`, `Certificate` and so on. */
  readonly transportLogin: string;
  readonly usernameToken: boolean;
  readonly timestamp?: boolean | undefined;
  readonly timeout: string | undefined;
  readonly maxMessageSize: string | undefined;
  readonly proxy: string | undefined;
}

/** The values of a standard binding, by the names of the WCF-BasicHttp and WCF-WSHttp options. */
type Standard = (option: keyof typeof placesInBinding) => string | undefined;

/** Where WCF-Custom's `<binding>` keeps each of them. */
const placesInBinding = {
  SecurityMode: "security/mode",
  TransportClientCredentialType: "security/transport/clientCredentialType",
  MessageClientCredentialType: "security/message/clientCredentialType",
  EstablishSecurityContext: "security/message/establishSecurityContext",
  MessageEncoding: "messageEncoding",
  TextEncoding: "textEncoding",
  EnableTransaction: "transactionFlow",
  SendTimeout: "sendTimeout",
  MaxReceivedMessageSize: "maxReceivedMessageSize",
  ProxyAddress: "proxyAddress",
} as const;

/** How .NET buffers, pools and matches, which a partner cannot see. */
const tuning = `openTimeout closeTimeout receiveTimeout maxBufferSize maxBufferPoolSize transferMode readerQuotas
  hostNameComparisonMode bypassProxyOnLocal useDefaultWebProxy keepAliveEnabled decompressionEnabled realm
  maxReadPoolSize maxWritePoolSize unsafeConnectionNtlmAuthentication`;

export function channelOf(options: BindingOptions): Channel {
  // The timeout covers opening and closing; the others are for message security, which is refused where it is on.
  options.ignore("OpenTimeout", "CloseTimeout", "AlgorithmSuite", "NegotiateServiceCredential", "ServiceCertificate");
  const proxy = options.text("ProxyAddress");
  if (!isWcfCustom(options.transportType)) {
    const channel = standardChannel(options.transportType, (option) => options.text(option), options);
    return { ...channel, proxy: /^UserSpecified$/i.test(options.text("ProxyToUse") ?? "") ? proxy : undefined };
  }
  // These take effect only with a binding that flows transactions, which is refused.
  options.ignore("EnableTransaction", "IsolationLevel");
  const type = options.text("BindingType") ?? "";
  const binding = new Configuration(bindingConfiguration(options)).ignore(tuning);
  const channel = /^customBinding$/i.test(type)
    ? customChannel(binding, options)
    : configuredChannel(type, binding, options);
  binding.finish(options, "BindingConfiguration");
  return { ...channel, proxy: proxy ?? channel.proxy };
}

function configuredChannel(type: string, binding: Configuration, options: BindingOptions): Channel {
  binding.child("security").child("message").ignore("algorithmSuite negotiateServiceCredential");
  binding.child("security").child("transport").ignore("realm proxyCredentialType extendedProtectionPolicy");
  binding.ignore("crossDomainScriptAccessEnabled");
  refuseIf(options, binding.flag("allowCookies"), "allowCookies", "Waybill keeps no cookies. Turn it off.");
  checkEncoding(options, binding.text("writeEncoding"));
  const reliable = binding.child("reliableSession").ignore("ordered inactivityTimeout").flag("enabled");
  refuseIf(options, reliable, "reliableSession", "Waybill has no WS-ReliableMessaging. Turn it off on both sides.");
  const valueOf: Standard = (option) => {
    const steps = placesInBinding[option].split("/");
    const attribute = steps.pop()!;
    return steps.reduce((parent, name) => parent.child(name), binding).text(attribute);
  };
  return standardChannel(type, valueOf, options);
}

function standardChannel(type: string, valueOf: Standard, options: BindingOptions): Channel {
  const isWs = /ws(2007)?Http/i.test(type);
  const mode = valueOf("SecurityMode") ?? (isWs ? "Message" : /Https/i.test(type) ? "Transport" : "None");
  const transportLogin = valueOf("TransportClientCredentialType") ?? (isWs ? "Windows" : "None");
  const messageLogin = valueOf("MessageClientCredentialType") ?? (isWs ? "Windows" : "UserName");
  const hasSession = isWs && isOn(valueOf("EstablishSecurityContext") ?? "true");
  const hasToken = /^TransportWithMessageCredential$/i.test(mode);
  if (!/^(None|Transport|TransportCredentialOnly)$/i.test(mode) && !hasToken)
    refuseMessageSecurity(options, "SecurityMode", mode);
  if (hasToken && !/^UserName$/i.test(messageLogin))
    refuseMessageSecurity(options, "MessageClientCredentialType", messageLogin);
  const noSession = "Waybill has no WS-SecureConversation. Turn it off on both sides.";
  refuseIf(options, hasToken && hasSession, "EstablishSecurityContext", noSession);
  refuseIf(options, /^Mtom$/i.test(valueOf("MessageEncoding") ?? ""), "MessageEncoding", "Use Text in place of Mtom.");
  const flows = isOn(valueOf("EnableTransaction")) && isWs;
  refuseIf(options, flows, "EnableTransaction", "Waybill has no WS-AtomicTransaction. Turn it off.");
  checkEncoding(options, valueOf("TextEncoding"));
  if (!isWs) valueOf("EstablishSecurityContext");
  return {
    soapVersion: isWs ? "1.2" : "1.1",
    addressing: isWs ? "1.0" : undefined,
    usesTls: hasToken || /^Transport$/i.test(mode),
    transportLogin: /^Transport(CredentialOnly)?$/i.test(mode) ? transportLogin : "None",
    usernameToken: hasToken,
    timeout: timeSpan(valueOf("SendTimeout")),
    maxMessageSize: valueOf("MaxReceivedMessageSize"),
    proxy: valueOf("ProxyAddress"),
  };
}

/** Any element but these, such as `tcpTransport` or `mtomMessageEncoding`, is left unread and so refused. */
function customChannel(binding: Configuration, options: BindingOptions): Channel {
  const usesTls = binding.child("httpsTransport").isPresent;
  const transport = binding.child(usesTls ? "httpsTransport" : "httpTransport");
  transport.ignore(`${tuning} proxyAuthenticationScheme extendedProtectionPolicy manualAddressing`);
  if (!transport.isPresent)
    options.unsupported("BindingType", "A customBinding needs httpTransport or httpsTransport.");
  refuseIf(options, transport.flag("allowCookies"), "allowCookies", "Waybill keeps no cookies. Turn it off.");
  const encoding = binding.child("textMessageEncoding").ignore(tuning);
  checkEncoding(options, encoding.text("writeEncoding"));
  const version = encoding.text("messageVersion")?.replace(/^Default$/, "") || "Soap12WSAddressing10";
  refuseIf(options, !/^Soap1[12]/.test(version), "messageVersion", "Use WCF-WebHttp for messages with no envelope.");

  const security = binding.child("security");
  const mode = security.text("authenticationMode") ?? "SspiNegotiated";
  if (security.isPresent && mode !== "UserNameOverTransport") {
    refuseMessageSecurity(options, "authenticationMode", mode);
    binding.ignore("security");
  }
  security.ignore(`defaultAlgorithmSuite messageSecurityVersion requireDerivedKeys securityHeaderLayout keyEntropyMode
    allowInsecureTransport enableUnsecuredResponse localClientSettings localServiceSettings secureConversationBootstrap`);
  const scheme = transport.text("authenticationScheme") ?? "None";
  return {
    soapVersion: version.startsWith("Soap11") ? "1.1" : "1.2",
    addressing: version.endsWith("2004") ? "2004" : version.includes("WSAddressing") ? "1.0" : undefined,
    usesTls,
    transportLogin: transport.flag("requireClientCertificate") ? "Certificate" : scheme,
    usernameToken: mode === "UserNameOverTransport",
    timestamp: security.flag("includeTimestamp"),
    timeout: timeSpan(binding.text("sendTimeout")),
    maxMessageSize: transport.text("maxReceivedMessageSize"),
    proxy: transport.text("proxyAddress"),
  };
}

const isOn = (text: string | undefined): boolean => /^(true|-?1)$/i.test(text ?? "");

function refuseIf(options: BindingOptions, condition: boolean | undefined, name: string, remedy: string): void {
  if (condition) options.unsupported(name, remedy);
}

function refuseMessageSecurity(options: BindingOptions, name: string, value: string): void {
  const remedy = `${value} signs or encrypts messages, or needs Windows. Use TLS, with a password, a username token or a client certificate.`;
  options.unsupported(name, remedy);
}

function checkEncoding(options: BindingOptions, encoding = "utf-8"): void {
  refuseIf(
    options,
    !/^utf-?8$/i.test(encoding),
    "TextEncoding",
    "Waybill reads any encoding, and writes utf-8. Use that.",
  );
}
