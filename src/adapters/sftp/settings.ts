import { z } from "zod";
import { field } from "../fields.ts";
import { connectionKeys, remoteReceiveSettings, remoteSendSettings } from "../folders/remote/settings.ts";
import { hostField, portField } from "../remote/settings.ts";

const fingerprint = field.text("");

export const loginSettings = z.strictObject({
  host: hostField.meta({ binding: "ServerAddress" }),
  port: portField("The server's port.").default(22).meta({ binding: "Port" }),
  user: field.text("The user to sign in as.").meta({ binding: "UserName" }),
  password: field.secret("The user's password. With a key as well, the server may ask for both.").optional().meta({
    binding: "Password",
  }),
  privateKeyFile: field.text("The user's key, as OpenSSH's or a .ppk.").optional().meta({ binding: "PrivateKey" }),
  passphrase: field.secret("The passphrase of that key.").optional().meta({ binding: "PrivateKeyPassword" }),
  hostKey: z
    .union([fingerprint, z.array(fingerprint).min(1)], { error: "Write a fingerprint, such as SHA256:…, or a list." })
    .optional()
    .describe("The fingerprint of the server's key, `SHA256:…`, or a list of them. Any other server is refused.")
    .meta({ binding: "SSHServerHostKey" }),
  acceptAnyHostKey: field
    .flag("Without a hostKey, trust whatever server answers.")
    .default(false)
    .meta({ binding: "AccessAnySSHServerHostKey" }),
  oldAlgorithms: field.flag("Also offer SHA-1 key exchange, DSA and CBC, for an old server.").default(false),
  ...connectionKeys,
  reconnectAfter: field
    .duration("A connection this old is replaced.")
    .optional()
    .meta({ binding: "MaxConnectionReuseTimeInSeconds" }),
});

export const receiveSettings = loginSettings.extend(remoteReceiveSettings.shape);
export const sendSettings = loginSettings.extend(remoteSendSettings.shape);

export type SftpLogin = z.output<typeof loginSettings>;
