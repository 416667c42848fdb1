import type { BindingOptions } from "../binding-options.ts";
import { invalidIf, needsOverlayIf, type SettingProblem, type WrittenSettings } from "../definition.ts";
import { foreignPath } from "../file/disk.ts";
import type { RemoteAddress } from "../folders/remote/addresses.ts";
import { fileServerAdapter, receiveOptions } from "../folders/remote/file-server-adapter.ts";
import { choice, notUsed, pollingInterval } from "../remote/bindings.ts";
import { sftpServer } from "./connect.ts";
import { parseFingerprints } from "./host-keys.ts";
import { receiveSettings, sendSettings, type SftpLogin } from "./settings.ts";

const dynamicProperties = `UserName Password ClientAuthenticationMode PrivateKeyFile=PrivateKey PrivateKeyPassword Port
  SSHServerHostKeyFingerPrint=SSHServerHostKey AccessAnyServerHostKey=AccessAnySSHServerHostKey EncryptionCipher
  TargetFileName AppendIfExists TemporaryFolder ProxyType ProxyAddress Log`;

const credentialsByMode = {
  Password: { password: true, key: false },
  PublicKeyAuthentication: { password: false, key: true },
  MultiFactorAuthentication: { password: true, key: true },
};

export const sftpAdapter = fileServerAdapter<SftpLogin>({
  transportType: "SFTP",
  summary: "Takes files from an SFTP server, and puts files on one.",
  receiveSettings,
  sendSettings,
  dynamicProperties,
  serverOf: sftpServer,
  lint: lintLogin,
  locationOptions: (at, options, missing) => ({
    ...loginOptions(at, options, missing),
    ...receiveOptions(at, options, options.flag("RetainAfterDownload") ?? false),
    pollEvery: pollingInterval(options, "PollingIntervalUnit", 5, "s"),
  }),
  sendPortOptions: (at, options, missing) => ({
    ...loginOptions(at, options, missing),
    temporaryFolder: options.text("TemporaryFolder"),
  }),
});

/** `missing` stands in for what a binding leaves to an overlay. */
function loginOptions(at: RemoteAddress, options: BindingOptions, missing: string | undefined): WrittenSettings {
  const [password, privateKeyFile, passphrase] = ["Password", "PrivateKey", "PrivateKeyPassword"].map((name) =>
    options.text(name),
  );
  const uses = choice(options, "ClientAuthenticationMode", credentialsByMode) ?? { password: true, key: false };
  const acceptAnyHostKey = options.flag("AccessAnySSHServerHostKey") || undefined;
  const hostKey = options.text("SSHServerHostKey") ?? options.text("SSHServerHostKeyFingerPrint") ?? missing;
  const reuseSeconds = options.number("MaxConnectionReuseTimeInSeconds");
  // Without a type, the other proxy options do nothing.
  options.ignore("ProxyAddress", "ProxyPort", "ProxyUserName", "ProxyPassword");
  if (!/^none$/i.test(options.text("ProxyType") ?? "None")) options.unsupported("ProxyType", "Connect directly.");
  for (const name of ["EncryptionCipher", "KexPolicy"])
    if (!/^auto$/i.test(options.text(name) ?? "Auto"))
      notUsed(options, name, "The best that both ends have is chosen.");
  if (options.text("Log") !== undefined) notUsed(options, "Log", "Faults go to Waybill's own log.");
  return {
    host: options.text("ServerAddress") ?? at.host,
    port: options.number("Port") ?? at.port,
    folder: options.text("FolderPath") ?? at.folder,
    user: options.text("UserName") ?? at.user,
    password: uses.password ? (password ?? at.password ?? missing) : undefined,
    ...(uses.key && { privateKeyFile, passphrase }),
    ...(acceptAnyHostKey ? { acceptAnyHostKey } : { hostKey }),
    connections: Math.min(100, options.number("ConnectionLimit") ?? 0) || undefined,
    reconnectAfter: reuseSeconds ? `${reuseSeconds}s` : undefined,
  };
}

function lintLogin({ password, privateKeyFile, hostKey, acceptAnyHostKey, host, port }: SftpLogin): SettingProblem[] {
  const how = `Get it from the server's owner, or with: ssh-keyscan -p ${port} ${host} | ssh-keygen -lf -`;
  const problems = [
    ...invalidIf(!password && !privateKeyFile, "user", "Give a password or a privateKeyFile."),
    ...invalidIf(
      !hostKey && !acceptAnyHostKey,
      "host",
      `hostKey is missing: the server's SHA256:… fingerprint. ${how}`,
    ),
    ...needsOverlayIf(hostKey && !parseFingerprints(hostKey), "hostKey", `hostKey is not a fingerprint. ${how}`),
    ...needsOverlayIf(
      privateKeyFile && foreignPath(privateKeyFile),
      "privateKeyFile",
      `${privateKeyFile} is a Windows path. Set privateKeyFile in an overlay.`,
    ),
  ];
  if (hostKey || !acceptAnyHostKey) return problems;
  const message = `Any server that answers as ${host} is trusted with the login and the files. Set hostKey. ${how}`;
  return [...problems, { code: "sftp.any-host-key", kind: "warning", key: "acceptAnyHostKey", message }];
}
