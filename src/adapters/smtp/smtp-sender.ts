import type { ConnectionOptions } from "node:tls";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { AdapterServices, Outgoing, Sender } from "../adapter.ts";
import { connectionFault, LoginRefused, sentence, serverName, type Server } from "../remote/faults.ts";
import { borrowPool, orCut, type BorrowedPool, type Connection } from "../remote/pool.ts";
import { loginOf, tlsOptions } from "../remote/settings.ts";
import { SendFailure } from "../send-failure.ts";
import { composeMail, type Mail } from "./composing.ts";
import { loginSettings, type SmtpSettings } from "./settings.ts";

/** What nodemailer adds to an error that is the server's answer. */
interface Answer {
  readonly code?: string;
  readonly command?: string;
  readonly response?: string;
  readonly responseCode?: number;
  readonly recipient?: string;
  readonly rejectedErrors?: readonly Answer[];
}

const connectMs = 60_000;
const deliveriesRemembered = 10_000;

export class SmtpSender implements Sender {
  readonly #server: Server;
  readonly #settings: SmtpSettings;
  readonly #baseFolder: string;
  readonly #pool: BorrowedPool<SmtpSession>;
  /** For a mail that only some have taken, those who still lack it. */
  readonly #lacking = new Map<string, readonly string[]>();

  constructor(server: Server, settings: SmtpSettings, services: AdapterServices) {
    this.#server = server;
    this.#settings = settings;
    this.#baseFolder = services.baseFolder;
    const open = async (signal: AbortSignal): Promise<SmtpSession> => {
      const session = new SmtpSession(server, settings, await tlsOptions({ ...settings, ...server }, this.#baseFolder));
      await orCut(
        signal,
        () => session.close(),
        () => session.signIn(),
      );
      return session;
    };
    this.#pool = borrowPool(services, loginOf(loginSettings, settings), {
      open,
      most: settings.connections,
      jobsEach: 1,
    });
  }

  async send(outgoing: Outgoing): Promise<undefined> {
    const { deliveryId } = outgoing;
    let mail: Mail;
    let refusals: readonly Answer[] | "spent";
    do {
      mail = await composeMail(this.#settings, outgoing, this.#baseFolder);
      refusals = await this.#pool.use((session) =>
        session.send(mail, this.#lacking.get(deliveryId) ?? mail.recipients),
      );
    } while (refusals === "spent");
    this.#lacking.delete(deliveryId);
    if (refusals.length === 0) return;
    this.#lacking.set(
      deliveryId,
      refusals.map(({ recipient }) => recipient!),
    );
    if (this.#lacking.size > deliveriesRemembered) this.#lacking.delete(this.#lacking.keys().next().value!);
    const answers = refusals.map(({ recipient, response = "" }) => `${recipient}: ${sentence(response)}`).join(" ");
    const taken = mail.recipients.length - refusals.length;
    throw new SendFailure("smtp.recipients-refused", {
      message: `${serverName(this.#server)} took the mail for ${taken} of ${mail.recipients.length} recipients. It refused ${answers}`,
      hint: "A retry goes to those alone.",
      permanent: refusals.every(isFinal),
    });
  }

  async close(): Promise<void> {
    this.#pool.close();
  }
}

class SmtpSession implements Connection {
  readonly #server: Server;
  readonly #settings: SmtpSettings;
  readonly #smtp: SMTPConnection;
  #fail: ((error: unknown) => void) | undefined;
  #hasSent = false;
  closed = false;

  constructor(server: Server, settings: SmtpSettings, tls: ConnectionOptions) {
    const { security, timeout } = settings;
    this.#server = server;
    this.#settings = settings;
    this.#smtp = new SMTPConnection({
      host: server.host,
      port: server.port,
      secure: security === "tls",
      requireTLS: security === "starttls",
      ignoreTLS: security === "none",
      tls,
      connectionTimeout: Math.min(timeout, connectMs),
      greetingTimeout: Math.min(timeout, connectMs),
      socketTimeout: timeout,
    });
    const lost = (error: unknown = new Error("The connection was closed")): void => {
      this.closed = true;
      this.#fail?.(error);
    };
    this.#smtp.on("error", lost).on("end", () => setImmediate(lost));
  }

  async signIn(): Promise<void> {
    const { user, password } = this.#settings;
    try {
      await this.#ask((done) => this.#smtp.connect(done));
      if (user !== undefined) await this.#ask((done) => this.#smtp.login({ user, pass: password }, done));
    } catch (error) {
      const answer = error as Answer;
      if (answer.code === "EAUTH" && isFinal(answer)) throw new LoginRefused(this.#server, answer.response!);
      throw connectionFault(this.#server, error);
    }
  }

  /** Returns the answers for the recipients that were refused, or that the server takes no more on this connection. */
  async send(mail: Mail, recipients: readonly string[]): Promise<readonly Answer[] | "spent"> {
    const dsn = mail.wantsDeliveryReceipt ? { ret: "HDRS", notify: ["SUCCESS", "FAILURE"] } : undefined;
    const envelope = { from: mail.sender, to: [...recipients], dsn };
    const content = mail.stream();
    try {
      const sent = await this.#ask<Answer>((done) => this.#smtp.send(envelope, content, done));
      this.#hasSent = true;
      return sent.rejectedErrors ?? [];
    } catch (error) {
      this.close();
      content.destroy();
      const answer = error as Answer;
      if (this.#hasSent && answer.command === "MAIL FROM") return "spent";
      if (answer.rejectedErrors) return answer.rejectedErrors;
      if (answer.response === undefined) throw connectionFault(this.#server, error);
      throw new SendFailure("smtp.refused", {
        message: `${serverName(this.#server)} refused the mail: ${sentence(answer.response)}`,
        permanent: isFinal(answer),
      });
    }
  }

  close(): void {
    this.closed = true;
    this.#smtp.close();
  }

  #ask<T>(request: (done: (error?: unknown, result?: T) => void) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#fail = reject;
      request((error, result) => (error ? reject(error) : resolve(result as T)));
    });
  }
}

function isFinal({ responseCode = 0 }: Answer): boolean {
  return responseCode >= 500;
}
