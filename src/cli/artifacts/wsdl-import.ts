import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import {
  fetchWsdl,
  importedFiles,
  soapPortsOf,
  WsdlDocuments,
  type WsdlFiles,
  type WsdlPort,
} from "../../adapters/index.ts";
import { counted, WaybillError } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { printable } from "../terminal.ts";

interface ImportOptions {
  readonly name?: string;
  readonly port?: string;
  readonly serve?: boolean;
  readonly update?: boolean;
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

const onDisk: WsdlFiles = {
  read: (path) => readFileSync(path),
  find: (location, from) => [join(dirname(from), location.replaceAll("\\", "/").replaceAll("%20", " "))].find(isFile),
  beside: (path) => readdirSync(dirname(path)).map((name) => join(dirname(path), name)),
};

export async function importWsdl(source: string, folder: string, options: ImportOptions): Promise<void> {
  const documents = await open(source);
  const port = choose(soapPortsOf(documents), options.port);
  const name = (options.name ?? port.service).replace(/[^\p{L}\d_-]+/gu, "_") || "Service";
  const files = importedFiles(documents, port, name);
  const [home, wsdl] = [join(folder, "services", name), `services/${name}/${name}.wsdl`];
  if (existsSync(home) && !options.update) {
    const hint = "Add --update to replace its files, or choose another --name.";
    throw new WaybillError("wsdl.imported-before", { message: `${home} exists already.`, hint });
  }
  const ports = options.serve ? receivePorts(port, name, wsdl) : sendPorts(port, name, wsdl);
  const settingsFile = [join(folder, "waybill.yml")].find(isFile) ?? join(folder, "waybill.yaml");
  const settings = withPorts(settingsFile, options.serve ? "receivePorts" : "sendPorts", ports, options.update);

  mkdirSync(home, { recursive: true });
  const isEarlier = (file: string): boolean =>
    file.startsWith(name) && /^(_\d+|_rpc\d*)?\.(wsdl|xsd)$/.test(file.slice(name.length));
  for (const file of readdirSync(home).filter(isEarlier)) rmSync(join(home, file));
  for (const [file, text] of files) writeFileSync(join(home, file), text);
  writeFileSync(settingsFile, settings);
  console.log(
    `Wrote ${counted(files.size, "file")} to ${home}. ${settingsFile} has ${Object.keys(ports).join(" and ")}:`,
  );
  for (const { name: operation, request } of port.operations)
    console.log(
      printable(`  ${operation}${request.element ? `  ${request.element.namespace}#${request.element.local}` : ""}`),
    );
  for (const note of notesOn(port, options)) console.log(note);
}

async function open(source: string): Promise<WsdlDocuments> {
  if (/^https?:\/\//i.test(source) && URL.canParse(source))
    return new WsdlDocuments(new URL(source).href, await fetchWsdl(new URL(source)));
  if (!isFile(source)) throw new WaybillError("file.missing", { message: "There is no such file.", file: source });
  return new WsdlDocuments(resolve(source), onDisk);
}

function choose(ports: readonly WsdlPort[], name: string | undefined): WsdlPort {
  const found = ports.find((port) => name === undefined || port.name === name);
  if (found) return found;
  const hint = `Choose one of ${ports.map((port) => port.name).join(", ")}.`;
  throw new WaybillError("wsdl.unknown-port", { message: `The WSDL has no SOAP port ${name}.`, hint, blame: "usage" });
}

/** Text from the WSDL must not read the environment when the settings load. */
const addressOf = ({ address = "" }: WsdlPort): URL | undefined =>
  /^https?:/i.test(address) && URL.canParse(address) ? new URL(address.replaceAll("${", "%24%7B")) : undefined;

const variableOf = (name: string, suffix: string): string => `\${${name.replace(/\W/g, "_").toUpperCase()}_${suffix}}`;

/** A port is one-way or two-way, so a service with operations of both kinds gets two. */
function sendPorts(port: WsdlPort, name: string, wsdl: string): Record<string, object> {
  const { assertions, operations, version } = port;
  const hasToken = assertions.has("UsernameToken");
  const settings = {
    adapter: "soap",
    url: addressOf(port)?.href ?? variableOf(name, "URL"),
    wsdl,
    soapVersion: version.name,
    ...((assertions.has("UsingAddressing") || assertions.has("Addressing")) && { addressing: "1.0" }),
    ...(hasToken && { usernameToken: assertions.has("HashPassword") ? "digest" : "text" }),
    ...((hasToken || assertions.has("BasicAuthentication")) && {
      user: variableOf(name, "USER"),
      password: variableOf(name, "PASSWORD"),
    }),
  };
  if (!operations.some(({ response }) => response)) return { [name]: settings };
  const twoWay = { [name]: { twoWay: true, ...settings, replyPipeline: "XMLReceive" } };
  return operations.every(({ response }) => response) ? twoWay : { ...twoWay, [`${name}OneWay`]: settings };
}

function receivePorts(port: WsdlPort, name: string, wsdl: string): Record<string, object> {
  const location = {
    adapter: "soap",
    route: addressOf(port)?.pathname ?? `/${name}`,
    wsdl,
    pipeline: "XMLReceive",
    ...(port.assertions.has("UsernameToken") && { usernameToken: true }),
    ...(["UsernameToken", "BasicAuthentication"].some((each) => port.assertions.has(each)) && {
      users: { caller: variableOf(name, "PASSWORD") },
    }),
  };
  return {
    [name]: { twoWay: port.operations.some(({ response }) => response), locations: { [`${name}Soap`]: location } },
  };
}

/** The file's text with the ports added. Its comments and layout stay. */
function withPorts(file: string, section: string, ports: Record<string, object>, keepsOld = false): string {
  const document = parseDocument(isFile(file) ? decodeText(readFileSync(file)) : "");
  if (document.errors.length > 0)
    throw new WaybillError("settings.syntax", { message: "It is not valid YAML.", hint: "Run waybill check.", file });
  if (!document.get(section)) document.set(section, document.createNode({}));
  for (const [name, port] of Object.entries(ports)) {
    if (!document.hasIn([section, name])) document.setIn([section, name], document.createNode(port));
    else if (!keepsOld)
      throw new WaybillError("port.name-taken", {
        message: `It has a port ${name}.`,
        hint: "Choose another --name.",
        file,
      });
  }
  return document.toString({ lineWidth: 0 });
}

function notesOn({ assertions }: WsdlPort, { serve }: ImportOptions): string[] {
  const lacking =
    `SymmetricBinding AsymmetricBinding SecureConversationToken KerberosToken SpnegoContextToken IssuedToken
    NegotiateAuthentication NtlmAuthentication RMAssertion OptimizedMimeSerialization BinaryEncoding`
      .split(/\s+/)
      .filter((name) => assertions.has(name));
  return [
    ...(lacking.length > 0
      ? [`Its policy asks for ${lacking.join(", ")}, which Waybill lacks. Try another --port.`]
      : []),
    serve
      ? "Bind an orchestration to the port, or subscribe to it."
      : "Give the port a filter, or bind an orchestration to it.",
  ];
}
