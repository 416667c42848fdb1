import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import type { RemoteAddress } from "../folders/remote/addresses.ts";
import { fileServerAdapter, receiveOptions } from "../folders/remote/file-server-adapter.ts";
import { choice, notUsed, pollingInterval } from "../remote/bindings.ts";
import { lintTls } from "../remote/settings.ts";
import { ftpServer } from "./session.ts";
import { receiveSettings, sendSettings, type FtpLogin } from "./settings.ts";

const dynamicProperties = `UserName Password PassiveMode RepresentationType BeforePut AfterPut SpoolingFolder AppendIfExists
  AllocateStorage UseSsl UseDataProtection FtpsConnectionMode=ftpsConnMode ClientCertificateHash FtpServerType
  MaxConnections=connectionLimit CommandLogFileName SSOAffiliateApplication`;

const yesOrNo = { True: true, False: false, Yes: true, No: false };

export const ftpAdapter = fileServerAdapter<FtpLogin>({
  transportType: "FTP",
  summary: "Takes files from an FTP or FTPS server, and puts files on one.",
  receiveSettings,
  sendSettings,
  dynamicProperties,
  serverOf: ftpServer,
  lint: lintTls,
  locationOptions(at, options, missing) {
    const megabytes = options.number("maxFileSize");
    const timeoutMs = options.number("receiveDataTimeout");
    // Batches size themselves, a location never stops trying, and a download is spooled by the node.
    options.ignore("maximumBatchSize", "maximumNumberOfFiles", "errorThreshold", "spoolingFolder");
    return {
      ...loginOptions(at, options, "Get", missing),
      ...receiveOptions(at, options, options.flag("deleteAfterDownload") === false),
      pollEvery: pollingInterval(options, "pollingUnitOfMeasure", 60, "s"),
      listNames: choice(options, "useNLST", yesOrNo) || undefined,
      maxFileSize: megabytes ? `${megabytes}MB` : undefined,
      timeout: timeoutMs ? `${timeoutMs}ms` : undefined,
    };
  },
  sendPortOptions: (at, options, missing) => ({
    ...loginOptions(at, options, "Put", missing),
    temporaryFolder: options.text("spoolingFolder"),
    allocate: options.flag("allocateStorage") || undefined,
  }),
});

/** `missing` stands in for what a binding leaves to an overlay. */
function loginOptions(
  at: RemoteAddress,
  options: BindingOptions,
  transfer: "Get" | "Put",
  missing: string | undefined,
): WrittenSettings {
  refuseWhatIsLacking(options);
  const user = options.text("userName") ?? at.user;
  const password = options.text("password") ?? at.password ?? (/^anonymous$/i.test(user ?? "") ? undefined : missing);
  const mode = choice(options, "ftpsConnMode", { Explicit: "starttls", Implicit: "tls" }) ?? "starttls";
  const usesTls = options.flag("useSsl");
  if (options.flag("useDataProtection") === false && usesTls)
    notUsed(options, "useDataProtection", "Files are encrypted whenever the login is.");
  const commands = (name: string): string[] | undefined =>
    options.text(name)?.match(/[^;\s]([^;]*[^;\s])?/g) ?? undefined;
  return {
    host: options.text("serverAddress") ?? at.host,
    port: options.number("serverPort") ?? at.port,
    folder: options.text("targetFolder") ?? at.folder,
    ...(user !== undefined && { user, password }),
    account: options.text("accountName"),
    security: usesTls ? mode : "none",
    passive: choice(options, "passiveMode", { ...yesOrNo, Passive: true, Active: false }) ?? false,
    ascii: choice(options, "representationType", { Binary: false, ASCII: true }) || undefined,
    before: commands(`before${transfer}`),
    after: commands(`after${transfer}`),
    connections: Math.min(100, options.number("connectionLimit") ?? 0) || undefined,
  };
}

function refuseWhatIsLacking(options: BindingOptions): void {
  // Without a type, the other firewall options do nothing.
  options.ignore("uri", "firewallAddress", "firewallPort", "firewallUserName", "firewallPassword");
  if (!/^(NoFirewall|None)$/i.test(options.text("firewallType") ?? "None"))
    options.unsupported("firewallType", "Connect directly, not through SOCKS.");
  if (/MVS|AS400|GXS/i.test(options.text("ftpServerType") ?? ""))
    options.unsupported("ftpServerType", "Only servers with folders and files are, as on Unix and Windows.");
  if (options.text("clientCertificateHash") !== undefined)
    options.unsupported(
      "clientCertificateHash",
      "Remove it, and set tls.certificateFile and tls.keyFile in an overlay.",
    );
  if (options.text("commandLogFilename") !== undefined)
    notUsed(options, "commandLogFilename", "Faults go to Waybill's own log.");
}
