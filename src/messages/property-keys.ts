const biztalk = "http://schemas.microsoft.com/BizTalk";

const namespacesByPrefix: ReadonlyMap<string, string> = new Map([
  ["BTS", `${biztalk}/2003/system-properties`],
  ["FILE", `${biztalk}/2003/file-properties`],
  ["XMLNORM", `${biztalk}/2003/xmlnorm-properties`],
  ["FTP", `${biztalk}/2003/ftp-properties`],
  ["SFTP", `${biztalk}/2012/Adapter/sftp-properties`],
  ["HTTP", `${biztalk}/2003/http-properties`],
  ["SMTP", `${biztalk}/2003/smtp-properties`],
  ["POP3", `${biztalk}/2003/pop3-properties`],
  ["MIME", `${biztalk}/2003/mime-properties`],
  ["SOAP", `${biztalk}/2003/soap-properties`],
  ["WCF", `${biztalk}/2006/01/Adapters/WCF-properties`],
  ["ErrorReport", `${biztalk}/2005/error-report`],
  ["Distinguished", `${biztalk}/2003/btsDistinguishedFields`],
]);
const prefixesByNamespace = new Map([...namespacesByPrefix].map(([prefix, namespace]) => [namespace, prefix]));

/**
 * The one spelling of a property in a context: `BTS.MessageType` for the namespaces that BizTalk defines, the bare
 * name where there is no namespace, and `namespace#Name` otherwise.
 */
export function propertyKey(namespace: string, name: string): string {
  const prefix = prefixesByNamespace.get(namespace);
  if (prefix !== undefined) return `${prefix}.${name}`;
  return namespace === "" ? name : `${namespace}#${name}`;
}

export function splitPropertyKey(key: string): { namespace: string; name: string } {
  const dot = key.indexOf(".");
  const known = dot < 0 ? undefined : namespacesByPrefix.get(key.slice(0, dot));
  if (known !== undefined) return { namespace: known, name: key.slice(dot + 1) };
  const hash = key.lastIndexOf("#");
  return { namespace: key.slice(0, Math.max(hash, 0)), name: key.slice(hash + 1) };
}

export function distinguishedKey(xpath: string): string {
  return `Distinguished.${xpath}`;
}

/** How values of a property are compared. */
export type PropertyType = "text" | "number" | "boolean" | "dateTime";

export interface PropertyDefinition {
  readonly key: string;
  readonly type: PropertyType;
  /** May be written but not promoted, and is never shown. */
  readonly sensitive?: boolean;
}
