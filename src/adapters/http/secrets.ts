const credentialHeader = /auth|cookie|token|secret|passw|signature|session|credential|(?<!idempotency-)key/i;

export function isCredentialHeader(name: string): boolean {
  return credentialHeader.test(name);
}

/** A URL as people may see it. A login or a query may hold a secret, and so may the path of a webhook. */
export function shownUrl(url: string, pathMayBeSecret: boolean): string {
  const { origin, pathname } = new URL(url);
  return origin + (pathMayBeSecret && pathname !== "/" ? "/…" : pathname);
}

/** A context property as people may see it: those that steer a send carry its credentials among the rest. */
export function shownProperty(key: string, text: string): string {
  if (/^(HTTP\.User|WCF\.(Outbound)?)HttpHeaders$/.test(key))
    return text.replace(/^([^:\r\n]*):.*/gm, (line, name: string) => (isCredentialHeader(name) ? `${name}: …` : line));
  if (key === "WCF.OutboundCustomHeaders" || key === "WCF.InboundHeaders")
    return text.replace(/<([^\s<>/]+)([\s/][^<>]*|)>[^<]+/g, (element, name: string, attributes: string) =>
      isCredentialHeader(name) && !attributes.endsWith("/") ? `<${name}${attributes}>…` : element,
    );
  // It need not be a URL that parses, as a wrong address is a common reason to look.
  if ((key === "BTS.OutboundTransportLocation" || key === "WCF.To") && !/^\s*file:/i.test(text))
    return text.replace(/\/\/[^?]*/, (address) => address.replace(/^.*@/s, "//…@")).replace(/\?.*/s, "?…");
  return text;
}
