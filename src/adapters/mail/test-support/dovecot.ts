import { chmodSync, existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { account, freePort, password, run, TestServer } from "../../remote/test-support/servers.ts";

const protocols = ["imap", "pop3", "submission"];

/** Dovecot, where every user has the same password and a Maildir of their own. */
export class Dovecot extends TestServer {
  static readonly isInstalled = protocols.every((name) => existsSync(`/usr/lib/dovecot/${name}`));
  readonly ports = { pop3: 0, pop3s: 0, imap: 0, imaps: 0, submission: 0, submissions: 0 };
  caFile = "";
  #count = 0;

  /** Mail that is submitted goes on to `relayPort`. */
  async start(relayPort?: number) {
    const { certificate, key } = this.certificate();
    this.caFile = certificate;
    for (const name of Object.keys(this.ports)) this.ports[name] = await freePort();
    const [user, group] = ["-un", "-gn"].map((option) => run("id", option, String(account.uid)).trim());
    const listeners = (name) => `service ${name}-login {
      chroot =
      inet_listener ${name} {
      port = ${this.ports[name]}
      }
      inet_listener ${name}s {
      port = ${this.ports[`${name}s`]}
      ssl = yes
      }
      }`;
    const settings = `
      protocols = imap pop3 ${relayPort ? "submission" : ""}
      submission_relay_host = 127.0.0.1
      submission_relay_port = ${relayPort ?? this.ports.submission}
      hostname = test
      listen = 127.0.0.1
      base_dir = ${this.path("run")}
      state_dir = ${this.path("state")}
      log_path = ${this.path("log")}
      default_internal_user = ${user}
      default_internal_group = ${group}
      default_login_user = ${user}
      first_valid_uid = 1
      mail_location = maildir:${this.root}/%u
      mailbox_idle_check_interval = 1s
      auth_mechanisms = plain apop
      auth_failure_delay = 0
      ssl_cert = <${certificate}
      ssl_key = <${key}
      passdb {
      driver = static
      args = password={PLAIN}${password}
      }
      userdb {
      driver = static
      args = uid=${account.uid} gid=${account.gid} home=${this.root}/%u
      }
      service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
      mode = 0
      }
      }
      ${protocols.map(listeners).join("\n")}`;
    await this.launch(this.ports.imap, ["/usr/sbin/dovecot", "-F", "-c", this.write("dovecot.conf", settings)]);
  }

  newMailbox() {
    const user = `user${this.#count++}`;
    const folder = this.folder(user);
    for (const name of ["cur", "new", "tmp"]) this.folder(join(user, name));
    const names = (inner = "") => ["new", "cur"].flatMap((name) => readdirSync(join(folder, inner, name)));
    const post = (mail: string | Buffer) => {
      const name = `${1e9 + this.#count++}.test`;
      writeFileSync(join(folder, "tmp", name), mail);
      chmodSync(join(folder, "tmp", name), 0o666);
      renameSync(join(folder, "tmp", name), join(folder, "new", name));
      return name;
    };
    return { login: { host: "127.0.0.1", user, password }, post, names };
  }
}
