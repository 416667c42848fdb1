import type { ReceiveEndpoint, SendEndpoint } from "../../adapter.ts";
import type { BindingOptions } from "../../binding-options.ts";
import type { SendDefinition, Source, WrittenSettings } from "../../definition.ts";
import { fromContext, maskedPassword } from "../../remote/bindings.ts";
import { serverName } from "../../remote/faults.ts";
import { borrowPool, ConnectionPool } from "../../remote/pool.ts";
import { watchServer } from "../../remote/watching.ts";
import { wantedBy } from "../masks.ts";
import { FolderPoller } from "../polling.ts";
import { parseAddress, parseDynamicAddress, urlOf, type RemoteAddress } from "./addresses.ts";
import type { FileServer } from "./file-server.ts";
import { RemoteFolder } from "./remote-folder.ts";
import { RemoteSender } from "./remote-sender.ts";
import type { RemoteReceiveSettings, RemoteSendSettings } from "./settings.ts";

export function remoteReceiver(server: FileServer, settings: RemoteReceiveSettings): ReceiveEndpoint {
  const { folder, mask, pollEvery, emptyFiles, takeReadOnly } = settings;
  const rules = {
    wants: wantedBy(mask),
    pollEveryMs: pollEvery,
    settleMs: settings.settleFor,
    emptyFiles,
    takeReadOnly,
    maxBytes: settings.maxFileSize,
    keep: settings.keepFiles
      ? { againIfChanged: settings.retakeChanged, againEveryMs: settings.retakeEvery }
      : undefined,
  };
  return {
    transportType: server.transportType,
    address: urlOf(server, folder, mask),
    polls: true,
    preflight: (baseFolder) => server.prepare(baseFolder).check(),
    receive: watchServer(pollEvery, async (services, cut) => {
      const pool = new ConnectionPool(server.prepare(services.baseFolder), services.clock);
      cut.addEventListener("abort", () => pool.close());
      await new FolderPoller(new RemoteFolder(server, folder, pool, services.clock), services, rules).run();
    }),
  };
}

export function remoteSender(server: FileServer, settings: RemoteSendSettings): SendEndpoint {
  return {
    transportType: server.transportType,
    address: urlOf(server, settings.folder, settings.fileName),
    preflight: (baseFolder) => server.prepare(baseFolder).check(),
    open: async (services) =>
      new RemoteSender(server, settings, borrowPool(services, server.login, server.prepare(services.baseFolder))),
  };
}

/** Each user of a server may see other folders under the same names. */
export function remoteSource(server: FileServer, { folder, mask }: RemoteReceiveSettings): Source {
  const login = `${server.user ?? "anonymous"}@${serverName(server).toLowerCase()}`;
  return { place: `${server.protocol}://${login}/${folder.replace(/(?<=.)\/$/, "")}`, mask };
}

/** A binding and a dynamic send are read alike, but only a binding may leave a secret to an overlay, as `missing`. */
export function sendTranslations(
  prefix: string,
  properties: string,
  read: (at: RemoteAddress, options: BindingOptions, missing: string | undefined) => WrittenSettings,
): Pick<SendDefinition, "fromBinding" | "dynamic"> {
  return {
    fromBinding: (address, options) => read(parseAddress(address), options, maskedPassword),
    dynamic: {
      prefixes: [`${prefix.toLowerCase()}://`],
      settings: (address, context) =>
        fromContext(context, prefix, properties, (options) => read(parseDynamicAddress(address), options, undefined)),
    },
  };
}

/** The options that FTP and SFTP locations share. */
export function receiveOptions(at: RemoteAddress, options: BindingOptions, keepFiles: boolean): WrittenSettings {
  const retakeChanged = options.flag("EnableTimeComparison") ?? false;
  const seconds = options.number("RedownloadInterval") ?? -1;
  return {
    mask: options.text("FileMask") ?? at.name ?? "*",
    ...(keepFiles && {
      keepFiles,
      retakeChanged,
      retakeEvery: seconds > 0 && !retakeChanged ? `${seconds}s` : undefined,
    }),
  };
}

/** The options that FTP and SFTP send ports share. */
export function sendOptions(at: RemoteAddress, options: BindingOptions): WrittenSettings {
  const fileName = options.text("TargetFileName") ?? at.name;
  const appends = options.flag("AppendIfExists");
  if (!appends && fileName !== undefined && !fileName.includes("%MessageID%")) {
    const message = `BizTalk replaces any file named ${fileName}, read or not. Here a message goes into its retries while that name is taken. To replace the file, set copyMode: overwrite in an overlay.`;
    options.report({ code: "file.not-replaced", kind: "warning", key: "copyMode", symbol: "AppendIfExists", message });
  }
  return { fileName, copyMode: appends ? "append" : undefined };
}
