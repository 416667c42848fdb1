import { codeOf, describeError, WaybillError } from "../../base/index.ts";

/** The other end of a connection, as errors name it. */
export interface Server {
  /** Starts the codes of its errors, such as `sftp`. */
  readonly protocol: string;
  readonly host: string;
  readonly port: number;
  readonly user?: string | undefined;
}

export function serverName({ host, port }: Server): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The server is there, and has said no to one request. */
export class ServerRefusal extends WaybillError {
  readonly answer: string;

  constructor(server: Server, action: string, answer: string) {
    const message = `${serverName(server)} refused to ${action}: ${sentence(answer)}`;
    super(`${server.protocol}.refused`, { message, blame: "environment" });
    this.answer = answer;
  }
}

export function ifRefused(error: unknown): undefined {
  if (error instanceof ServerRefusal) return undefined;
  throw error;
}

/** The user or the secret is wrong, and not the moment. See `LoginGuard`. */
export class LoginRefused extends WaybillError {
  constructor(server: Server, answer: string) {
    super(`${server.protocol}.login-refused`, {
      message: `${serverName(server)} refused the login of ${server.user ?? "an anonymous user"}: ${sentence(answer)}`,
      hint: "Check the user, and the password or key.",
      blame: "environment",
    });
  }
}

const certificateFault = /certificate|CERT_|self.signed/i;

/** A connection that could not be made, or was lost. An error of ours passes through. */
export function connectionFault(server: Server, cause: unknown): WaybillError {
  if (cause instanceof WaybillError) return cause;
  // OpenSSL's message is mostly its own source path.
  const { library, reason } = cause as { library?: string; reason?: string };
  const why = sentence(library && reason ? `TLS reports ${reason}` : describeError(cause));
  const fault = (code: string, message: string, hint: string): WaybillError =>
    new WaybillError(`${server.protocol}.${code}`, { message, hint, blame: "environment", cause });
  if (certificateFault.test(codeOf(cause) + why)) {
    const hint = "Use a host name that the certificate has, and name its authority in tls.caFile if that is private.";
    return fault("certificate", `A certificate was not trusted on connecting to ${serverName(server)}: ${why}`, hint);
  }
  const hint = /wrong version number|packet length too long/.test(why)
    ? "The server does not start with TLS on that port. Check security and port."
    : /Bad packet length|(before|waiting for) handshake/.test(why)
      ? "It did not answer as an SSH server. Check the port and the network; for FTP or FTPS, use the ftp adapter."
      : "Check the host, the port and the network.";
  return fault("connection", `The connection to ${serverName(server)} failed: ${why}`, hint);
}

export function silence(timeoutMs: number): Error {
  return new Error(`The server did not answer for ${timeoutMs / 1000} s`);
}

/** A server's words, on one short line. */
export function sentence(text: string): string {
  const line = text.replace(/[\p{Cc} ]+/gu, " ").trim();
  return `${line.slice(0, 300).replace(/\.$/, "")}.`;
}
