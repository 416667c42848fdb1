import type { z } from "zod";
import type { ReceiveEndpoint, SendEndpoint } from "../../adapter.ts";
import type { BindingOptions } from "../../binding-options.ts";
import {
  defineAdapter,
  type Adapter,
  type SettingProblem,
  type Source,
  type WrittenSettings,
} from "../../definition.ts";
import { fromContext, maskedPassword } from "../../remote/bindings.ts";
import { serverName } from "../../remote/faults.ts";
import { borrowPool, ConnectionPool } from "../../remote/pool.ts";
import { watchServer } from "../../remote/watching.ts";
import { lintFileName } from "../file-names.ts";
import { wantedBy } from "../masks.ts";
import { FolderPoller } from "../polling.ts";
import { parseAddress, parseDynamicAddress, urlOf, type RemoteAddress } from "./addresses.ts";
import type { FileServer } from "./file-server.ts";
import { RemoteFolder } from "./remote-folder.ts";
import { RemoteSender } from "./remote-sender.ts";
import type { RemoteReceiveSettings, RemoteSendSettings } from "./settings.ts";

type SchemaOf<Settings> = z.ZodObject & z.ZodType<Settings>;

/** All that tells one protocol for files on a server from another. */
export interface FileProtocol<Login> {
  /** `FTP` or `SFTP`. In lower case it names the adapter, and starts its addresses. */
  readonly transportType: string;
  readonly summary: string;
  readonly receiveSettings: SchemaOf<Login & RemoteReceiveSettings>;
  readonly sendSettings: SchemaOf<Login & RemoteSendSettings>;
  /** The context properties that steer a dynamic send, without their prefix. */
  readonly dynamicProperties: string;
  readonly serverOf: (login: Login) => FileServer;
  readonly lint: (login: Login) => SettingProblem[];
  readonly locationOptions: ReadOptions;
  readonly sendPortOptions: ReadOptions;
}

/** A binding and a dynamic send are read alike, but only a binding may leave a secret to an overlay, as `missing`. */
type ReadOptions = (at: RemoteAddress, options: BindingOptions, missing: string | undefined) => WrittenSettings;

export function fileServerAdapter<Login>(protocol: FileProtocol<Login>): Adapter {
  const { transportType, summary, dynamicProperties, serverOf, lint } = protocol;
  const name = transportType.toLowerCase();
  const readSendPort: ReadOptions = (at, options, missing) => ({
    ...protocol.sendPortOptions(at, options, missing),
    ...sendOptions(at, options),
  });
  return defineAdapter({
    name,
    summary,
    transportTypes: [transportType],
    receive: {
      settings: protocol.receiveSettings,
      lint,
      source: (settings) => sourceOf(serverOf(settings), settings),
      fromBinding: (address, options) => protocol.locationOptions(parseAddress(address), options, maskedPassword),
      endpoint: (settings) => receiver(serverOf(settings), settings),
    },
    send: {
      settings: protocol.sendSettings,
      lint: (settings) => [...lint(settings), ...lintFileName(settings.fileName)],
      fromBinding: (address, options) => readSendPort(parseAddress(address), options, maskedPassword),
      dynamic: {
        prefixes: [`${name}://`],
        settings: (address, context) =>
          fromContext(context, transportType, dynamicProperties, (options) =>
            readSendPort(parseDynamicAddress(address), options, undefined),
          ),
      },
      endpoint: (settings) => sender(serverOf(settings), settings),
    },
  });
}

function receiver(server: FileServer, settings: RemoteReceiveSettings): ReceiveEndpoint {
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
    receive: watchServer(async (services, cut) => {
      const pool = new ConnectionPool(server.prepare(services.baseFolder), services.clock);
      cut.addEventListener("abort", () => pool.close());
      await new FolderPoller(new RemoteFolder(server, folder, pool, services.clock), services, rules).run();
    }),
  };
}

function sender(server: FileServer, settings: RemoteSendSettings): SendEndpoint {
  return {
    transportType: server.transportType,
    address: urlOf(server, settings.folder, settings.fileName),
    preflight: (baseFolder) => server.prepare(baseFolder).check(),
    async open(services) {
      const pool = borrowPool(services, server.login, server.prepare(services.baseFolder));
      return new RemoteSender(server, settings, pool, services.inTurn);
    },
  };
}

/** Each user of a server may see other folders under the same names. */
function sourceOf(server: FileServer, { folder, mask }: RemoteReceiveSettings): Source {
  const login = `${server.user ?? "anonymous"}@${serverName(server).toLowerCase()}`;
  return { place: `${server.protocol}://${login}/${folder.replace(/(?<=.)\/$/, "")}`, mask };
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

function sendOptions(at: RemoteAddress, options: BindingOptions): WrittenSettings {
  const fileName = options.text("TargetFileName") ?? at.name;
  const appends = options.flag("AppendIfExists");
  if (!appends && fileName !== undefined && !fileName.includes("%MessageID%")) {
    const message = `BizTalk replaces any file named ${fileName}, read or not. Here a message goes into its retries while that name is taken. To replace the file, set copyMode: overwrite in an overlay.`;
    options.report({ code: "file.not-replaced", kind: "warning", key: "copyMode", symbol: "AppendIfExists", message });
  }
  return { fileName, copyMode: appends ? "append" : undefined };
}
