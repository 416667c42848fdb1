/** Where a database is, and how to sign in, whichever way that was written. */
export interface Address {
  readonly kind: "postgres" | "mssql";
  /** Unset where the text only names a file or a data source that holds the rest. */
  readonly server?: string | undefined;
  readonly port?: number | undefined;
  readonly instance?: string | undefined;
  readonly database?: string | undefined;
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  /** The other settings, by names in lower case and without spaces. */
  readonly options: ReadonlyMap<string, string>;
}

const urlForm = /^(postgres(?:ql)?|mssql|sql):\/\/(?:([^/]*)@)?([^/?]*)\/?([^?]*)\??(.*)$/is;
const pairForm = /\s*([^=;]+?)\s*=\s*(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)'|\{((?:[^}]|\}\})*)\}|([^;]*?))\s*(?:;|$)/g;
const thisMachine = /^(\.|\(local\)|localhost|127\.0\.0\.1)$/i;

/** Reads a `postgres://` URL, an address of BizTalk's SQL adapters, or an ADO.NET, OLE DB or ODBC connection string. */
export function parseAddress(written: string): Address | undefined {
  const text = written.trim();
  if (!/^[\w+.-]+:\/\//.test(text)) return parsePairs(text);
  try {
    return parseUrl(text);
  } catch (error) {
    if (error instanceof URIError) return undefined;
    throw error;
  }
}

function parseUrl(text: string): Address | undefined {
  const [, scheme, login = "", host = "", path = "", query] = urlForm.exec(text) ?? [];
  const [, server, port] = /^(\[[^\]]+\]|[^:]+)(?::(\d{1,5}))?$/.exec(host) ?? [];
  if (scheme === undefined || server === undefined) return undefined;
  const [user, ...password] = login.split(":").map(decodeURIComponent);
  // WCF-SQL writes server/instance/database, with the instance left empty if there is none.
  const [database, instance] = path.replace(/\/$/, "").split("/").map(decodeURIComponent).reverse();
  const isPostgres = /^p/i.test(scheme);
  const place = splitServer(decodeURIComponent(server).replace(/^\[|\]$/g, ""));
  return {
    kind: isPostgres ? "postgres" : "mssql",
    server: place.server,
    port: port === undefined ? place.port : Number(port),
    instance: instance || place.instance,
    database: database || undefined,
    user: user || undefined,
    password: password.join(":") || undefined,
    options: new Map([...new URLSearchParams(query)].map(([key, value]) => [key.toLowerCase(), value])),
  };
}

function parsePairs(text: string): Address | undefined {
  const options = new Map<string, string>();
  for (const [, key, double, single, braced, plain] of text.slice(0, 4_096).matchAll(pairForm)) {
    const value = double?.replaceAll('""', '"') ?? single?.replaceAll("''", "'") ?? braced?.replaceAll("}}", "}");
    options.set(key!.toLowerCase().replace(/[\s;]/g, ""), value ?? plain!);
  }
  const first = (...keys: string[]): string | undefined => keys.map((key) => options.get(key)).find(Boolean);
  const server = first("datasource", "server", "address", "addr", "networkaddress");
  const linkFile = first("filename")?.replace(/^.*[/\\]|\.udl$/gi, "");
  const database = first("initialcatalog", "database", "dsn") ?? linkFile;
  if (server === undefined && database === undefined) return undefined;
  // .NET checks no certificate unless it is told to encrypt.
  if (!isOn(options.get("encrypt"))) options.set("trustservercertificate", "true");
  const isSqlServer = /sql(oledb|ncli| server)|msoledbsql/i.test(first("provider", "driver") ?? "sqloledb");
  const hasLogin = isSqlServer && !isOn(first("integratedsecurity", "trusted_connection"));
  return {
    kind: "mssql",
    ...(server !== undefined && splitServer(server)),
    database,
    ...(hasLogin && { user: first("userid", "uid", "user"), password: first("password", "pwd") }),
    options,
  };
}

/** `tcp:name\instance,port` */
function splitServer(text: string): Pick<Address, "server" | "instance" | "port"> {
  const [place = "", port] = text.replace(/^tcp:/i, "").split(",");
  const [server = "", instance] = place.trim().split("\\");
  return { server: /^(\.|\(local\))$/i.test(server) ? "localhost" : server, instance, port: Number(port) || undefined };
}

export function isOn(value: string | undefined): boolean {
  return /^(true|yes|sspi|mandatory|strict)$/i.test(value ?? "");
}

/** For people, so without the login. */
export function showAddress({ kind, server, port, instance, database = "" }: Address): string {
  if (server === undefined) return database;
  return `${kind}://${server}${port ? `:${port}` : ""}/${kind === "mssql" ? `${instance ?? ""}/` : ""}${database}`;
}

/** Equal for two addresses of one database, however they are written. */
export function identityOf(address: Address): string {
  const usualPort = address.kind === "mssql" ? 1433 : 5432;
  return showAddress({
    ...address,
    server: address.server?.replace(thisMachine, "localhost"),
    port: address.port === usualPort ? undefined : address.port,
  }).toLowerCase();
}
