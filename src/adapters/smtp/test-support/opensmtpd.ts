import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Dovecot } from "../../mail/test-support/dovecot.ts";
import { freePort, password, TestServer } from "../../remote/test-support/servers.ts";

/**
 * OpenSMTPD, which puts mail for name@partner.test in a Maildir, defers `later@` once, and knows no other domain.
 * Dovecot stands in front of it for TLS and logins, as Debian 12's OpenSMTPD completes no TLS handshake.
 */
export class OpenSmtpd extends TestServer {
  static readonly isInstalled = existsSync("/usr/sbin/smtpd") && Dovecot.isInstalled;
  /** It runs only as root, and its queue has a fixed path, so it gets a private /var/spool and /run. */
  static readonly forbidden =
    spawnSync("unshare", ["--mount", "true"]).status === 0
      ? undefined
      : "OpenSMTPD needs root, with the right to mount";
  readonly ports = { plain: 0, deferring: 0 };
  readonly #front = new Dovecot();

  async start() {
    for (const name of Object.keys(this.ports)) this.ports[name] = await freePort();
    const listen = (name) => `listen on 127.0.0.1 port ${this.ports[name]}`;
    const defer = `while IFS='|' read -r kind _ _ _ _ session token to; do
      case $kind/$to in
      config/*) [ -n "$told" ] || printf 'register|filter|smtp-in|rcpt-to\\nregister|ready\\n'; told=yes ;;
      filter/later@*) echo "filter-result|$session|$token|\${next:-reject|451 Try again later}"; next=proceed ;;
      filter/*) echo "filter-result|$session|$token|proceed" ;;
      esac
      done`;
    const settings = `
      table everyone { "@" = "nobody" }
      filter defer proc-exec "/bin/sh ${this.write("defer.sh", defer)}"
      ${listen("plain")} hostname test
      ${listen("deferring")} hostname test filter defer
      action keep maildir "${this.folder("mail")}/%{rcpt.user}" virtual <everyone>
      match from any for domain "partner.test" action keep`;
    const script = `mount -t tmpfs none /var/spool && mount -t tmpfs none /run && exec /usr/sbin/smtpd -d -f "$0"`;
    await this.launch(
      this.ports.plain,
      ["unshare", "--mount", "sh", "-c", script, this.write("smtpd.conf", settings)],
      {},
    );
    await this.#front.start(this.ports.plain);
  }

  override async stop() {
    await Promise.all([super.stop(), this.#front.stop()]);
  }

  login(security = "none") {
    const { ports, caFile } = this.#front;
    const port = { none: this.ports.plain, starttls: ports.submission, tls: ports.submissions }[security];
    const secured = security !== "none" && { tls: { caFile }, user: "waybill", password };
    return { host: "127.0.0.1", port, security, from: "waybill@home.test", ...secured };
  }

  mailOf(name: string) {
    const folder = this.path("mail", name, "new");
    return existsSync(folder) ? readdirSync(folder).map((file) => readFileSync(join(folder, file))) : [];
  }
}
