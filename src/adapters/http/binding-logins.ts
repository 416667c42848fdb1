import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { maskedPassword } from "../remote/bindings.ts";

/** A binding's address as a route. A host name in it belongs to the old server. */
export function routeOf(address: string): string {
  return `/${address.replace(/^(https?:\/\/[^/]*)?\/?/i, "")}`;
}

/** The port is sound, but cannot run until an overlay gives `key` what Windows or IIS held. */
export function needsOverlay(options: BindingOptions, key: string, symbol: string, message: string): void {
  options.report({ code: "adapter.needs-overlay", kind: "warning", key, symbol, message, needsOverlay: true });
}

/** An export writes stars, or nothing, in place of a password. Stars ask for a secret to be supplied. */
function passwordIn(options: BindingOptions, name: string): string {
  return (options.text(name) ?? "").replace(/^\**$/, maskedPassword);
}

/** The binding's user and password, whatever carries them. */
export function userIn(options: BindingOptions): WrittenSettings {
  const [user, password] = [options.text("UserName"), passwordIn(options, "Password")];
  if (user === undefined)
    needsOverlay(options, "user", "UserName", "It signs in, but names no user. Set user and password in an overlay.");
  return user === undefined ? {} : { user, password };
}

/** How a send port signs in over HTTP. `scheme` is the value of the option `symbol`. */
export function loginIn(options: BindingOptions, symbol: string, scheme = "None"): WrittenSettings {
  // A static port handles single sign-on itself, so only a message's context brings this option here.
  if (options.flag("UseSSO")) options.unsupported("UseSSO", "A dynamic port cannot log in through SSO.");
  options.ignore("UserName", "Password");
  if (/^(basic|digest)$/i.test(scheme)) return { ...userIn(options), authentication: scheme.toLowerCase() };
  if (!/^(none|anonymous)$/i.test(scheme)) {
    const message = `${symbol} ${scheme} is not supported: Waybill has no Kerberos or NTLM. Have the service take another login, and set user, token, oauth or tls in an overlay, with \`authentication: basic\`.`;
    options.report({ code: "adapter.unsupported-option", kind: "unsupported", key: "authentication", symbol, message });
  }
  return {};
}

export function needsClientCertificate(options: BindingOptions, symbol: string): void {
  const message =
    "Its client certificate is in a Windows store. Set tls.certificateFile and tls.keyFile in an overlay.";
  needsOverlay(options, "tls", symbol, message);
}

export function proxyIn(options: BindingOptions, url: string | undefined): WrittenSettings {
  const [user, password] = [options.text("ProxyUserName"), passwordIn(options, "ProxyPassword")];
  if (url === undefined) return {};
  return { proxy: { url, ...(user && { user, password }) } };
}

/** The login, certificate and proxy of BizTalk's HTTP and SOAP adapters, which name two options differently. */
export function connectionIn(options: BindingOptions, certificate: string, proxyHost: string): WrittenSettings {
  if (options.text(certificate) !== undefined) needsClientCertificate(options, certificate);
  const [byHandler, byOldHandler] = [options.flag("UseHandlerProxySettings"), options.flag("UseHandlerSetting")];
  const [host, port = 80] = [options.text(proxyHost), options.number("ProxyPort")];
  const usesProxy = options.flag("UseProxy") && !(byHandler ?? byOldHandler);
  if (usesProxy && host === undefined) options.invalid(proxyHost, "set, as UseProxy is on");
  const proxy = usesProxy && host ? `http://${host.replace(/^http:\/\/|(:\d+)?\/?$/gi, "")}:${port}` : undefined;
  return {
    ...loginIn(options, "AuthenticationScheme", options.text("AuthenticationScheme")),
    ...proxyIn(options, proxy),
  };
}
