import { z } from "zod";
import { field } from "../fields.ts";
import { connectionKeys, remoteReceiveSettings, remoteSendSettings } from "../folders/remote/settings.ts";
import { hostField, oneLine, portField, securityField, tlsField } from "../remote/settings.ts";

const commands = (when: string, binding: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z
    .array(
      oneLine(z.string().min(1)).regex(
        /^(?!\s*(QUIT|REIN|USER|CWD|CD|CDUP|XCWD|TYPE)\b)/i,
        "A command may not change the login, folder or type of a connection. Use the keys user, folder and ascii.",
      ),
    )
    .optional()
    .describe(`FTP commands to send ${when}, such as \`SITE UMASK 002\`.`)
    .meta({ binding });

export const loginSettings = z.strictObject({
  host: hostField.meta({ binding: "serverAddress" }),
  port: portField("The server's port. Unset, it is 21, or 990 with `tls`.").optional().meta({ binding: "serverPort" }),
  user: oneLine(field.text("The user to sign in as.")).default("anonymous").meta({ binding: "userName" }),
  password: oneLine(field.secret("The user's password.")).optional().meta({ binding: "password" }),
  account: oneLine(field.text("The account, for a server that asks.")).optional().meta({ binding: "accountName" }),
  security: securityField.default("starttls").meta({ binding: "useSsl, ftpsConnMode" }),
  tls: tlsField,
  passive: field
    .flag("Make the data connections from here. Otherwise the server connects back.")
    .default(true)
    .meta({ binding: "passiveMode" }),
  ascii: field.flag("Let the server convert line ends.").default(false).meta({ binding: "representationType" }),
  listNames: field
    .flag("List with NLST, for a server whose LIST cannot be read.")
    .default(false)
    .meta({ binding: "useNLST" }),
  before: commands("before each transfer", "beforeGet, beforePut"),
  after: commands("after each transfer", "afterGet, afterPut"),
  ...connectionKeys,
});

export const receiveSettings = loginSettings.extend(remoteReceiveSettings.shape);
export const sendSettings = loginSettings.extend({
  ...remoteSendSettings.shape,
  allocate: field.flag("Announce each file's size with ALLO.").default(false).meta({ binding: "allocateStorage" }),
});

export type FtpLogin = z.output<typeof loginSettings> & { readonly allocate?: boolean };
