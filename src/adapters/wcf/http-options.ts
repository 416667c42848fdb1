import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { field } from "../fields.ts";
import { loginIn, needsClientCertificate, needsOverlay, proxyIn, routeOf, userIn } from "../http/binding-logins.ts";
import type { Channel } from "./channels.ts";
import { Configuration, xmlOption } from "./configuration.ts";

export const serverOptionNames = {
  replyTimeout: "SendTimeout",
  maxRequestSize: "MaxReceivedMessageSize",
  suspendFailedRequests: "SuspendMessageOnFailure",
  requireClientCertificate: "TransportClientCredentialType",
};

export const clientOptionNames = {
  timeout: "SendTimeout",
  maxReplySize: "MaxReceivedMessageSize",
  user: "UserName",
  password: "Password",
  authentication: "TransportClientCredentialType",
  proxy: "ProxyToUse, ProxyAddress",
};

export const showErrors = field
  .flag("Tell callers why a request was refused. Otherwise only the log says.")
  .default(false)
  .meta({ binding: "IncludeExceptionDetailInFaults" });

/** The context properties that steer any dynamic WCF send over HTTP, and then `more`. */
export function dynamicProperties(more: string): string[] {
  const shared = `BindingType BindingConfiguration EndpointBehaviorConfiguration SecurityMode TransportClientCredentialType
    MessageClientCredentialType EstablishSecurityContext MessageEncoding TextEncoding SendTimeout MaxReceivedMessageSize
    UserName Password UseSSO ClientCertificate ProxyToUse ProxyAddress ProxyUserName ProxyPassword`;
  return `${shared} ${more}`.split(/\s+/).map((name) => `WCF.${name}`);
}

/** The settings that every WCF location over HTTP has. One that was secured never runs open by default. */
export function serverOptions(
  address: string,
  channel: Channel,
  options: BindingOptions,
): { settings: WrittenSettings; publishesWsdl: boolean | undefined } {
  const { usesTls, transportLogin: login, usernameToken } = channel;
  refuseExtensions(options);
  // Calls past WCF's limit were only queued, as the node's throttling does; and it signs in nowhere when it serves.
  options.ignore("MaxConcurrentCalls", "CredentialType", "UserName", "Password", "ProxyUserName", "ProxyPassword");
  if (options.flag("DisableLocationOnFailure"))
    options.unsupported("DisableLocationOnFailure", "One bad request never stops a location. Turn it off.");
  if (usesTls) {
    const message = "It was served over HTTPS. Set tls in an overlay, or `tls: null` if a proxy in front ends TLS.";
    needsOverlay(options, "tls", "SecurityMode", message);
  }
  const symbol = "TransportClientCredentialType";
  if (usernameToken || /^Basic$/i.test(login))
    needsOverlay(
      options,
      "users",
      symbol,
      "Its callers sign in, and Windows held their passwords. Set users in an overlay.",
    );
  else if (!/^(None|Anonymous|Certificate)$/i.test(login)) {
    const message = `${symbol} ${login} is not supported for callers. Have them use Basic, and set users in an overlay.`;
    options.report({ code: "adapter.unsupported-option", kind: "unsupported", key: "users", symbol, message });
  }

  const behavior = new Configuration(xmlOption(options, "ServiceBehaviorConfiguration"));
  behavior.ignore("serviceThrottling serviceCredentials dataContractSerializer useRequestHeadersForMetadataAddress");
  const debug = behavior.child("serviceDebug").ignore("httpHelpPageEnabled httpsHelpPageEnabled");
  const metadata = behavior.child("serviceMetadata").ignore("policyVersion");
  const isPublished = [metadata.flag("httpGetEnabled"), metadata.flag("httpsGetEnabled")].includes(true);
  const showsErrors = [debug.flag("includeExceptionDetailInFaults"), options.flag("IncludeExceptionDetailInFaults")];
  behavior.finish(options, "ServiceBehaviorConfiguration");
  const settings = {
    route: routeOf(address),
    replyTimeout: channel.timeout,
    maxRequestSize: channel.maxMessageSize,
    suspendFailedRequests: options.flag("SuspendMessageOnFailure"),
    ordered: options.flag("OrderedProcessing") || undefined,
    requireClientCertificate: /^Certificate$/i.test(login),
    showErrors: showsErrors.includes(true),
  };
  return { settings, publishesWsdl: metadata.isPresent ? isPublished : undefined };
}

/** The settings that every WCF send port over HTTP has. */
export function clientOptions(url: string, channel: Channel, options: BindingOptions): WrittenSettings {
  const hasCertificate = /^Certificate$/i.test(channel.transportLogin);
  refuseExtensions(options);
  options.ignore("ClientCertificate");
  if (hasCertificate) needsClientCertificate(options, "ClientCertificate");
  for (const name of ["UseAcsAuthentication", "UseSasAuthentication"])
    if (options.flag(name)) options.unsupported(name, "Turn it off, and set oauth or headers in an overlay.");
  options.ignore("StsUri", "IssuerName", "IssuerSecret", "SharedAccessKeyName", "SharedAccessKey");
  return {
    url,
    timeout: channel.timeout,
    maxReplySize: channel.maxMessageSize,
    ...loginIn(options, "TransportClientCredentialType", hasCertificate ? "None" : channel.transportLogin),
    ...(channel.usernameToken && userIn(options)),
    ...proxyIn(options, channel.proxy),
  };
}

/** A behavior of the user's own is .NET code inside WCF, and is refused by its name. */
function refuseExtensions(options: BindingOptions): void {
  // An identity matters to message security and Windows logins alone. An extension matters only where it is used.
  options.ignore("Identity", "ReferencedBindings", "WcfExtensions");
  const behavior = new Configuration(xmlOption(options, "EndpointBehaviorConfiguration"));
  behavior.ignore("clientCredentials dataContractSerializer webHttp").finish(options, "EndpointBehaviorConfiguration");
}
