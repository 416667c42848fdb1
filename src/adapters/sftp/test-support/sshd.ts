import { appendFileSync, chownSync, existsSync, readFileSync } from "node:fs";
import { account, freePort, nssWrapper, password, run, TestServer } from "../../remote/test-support/servers.ts";

/** OpenSSH, with the users `partner` and `strict`, who needs a key and the password, and `limited`, who may not rename. */
export class Sshd extends TestServer {
  static readonly isInstalled = existsSync("/usr/sbin/sshd") && existsSync("/usr/bin/puttygen") && !!nssWrapper;
  port = 0;

  async start() {
    const keys = ["ed25519", "ecdsa"].map((type) => this.newKey(`host-${type}`, "-t", type));
    for (const key of keys) chownSync(key, account.uid, account.gid);
    const hash = run("openssl", "passwd", "-6", password).trim();
    const users = ["partner", "strict", "limited"];
    const entries = users.map((user) => `${user}:${hash}:${account.uid}:${account.gid}::${this.root}:/bin/sh`);
    this.port = await freePort();
    const settings = `
      ListenAddress 127.0.0.1:${this.port}
      ${keys.map((key) => `HostKey ${key}`).join("\n")}
      AuthorizedKeysFile ${this.write("authorized_keys", "")}
      PubkeyAcceptedAlgorithms +ssh-dss
      PidFile none
      StrictModes no
      UsePAM no
      MaxStartups 100
      Subsystem sftp internal-sftp
      Match User strict
      AuthenticationMethods publickey,password
      Match User limited
      ForceCommand internal-sftp -P rename,posix-rename`;
    const env = {
      LD_PRELOAD: nssWrapper,
      NSS_WRAPPER_PASSWD: this.write("passwd", entries.join("\n")),
      NSS_WRAPPER_GROUP: this.write("group", `partner:x:${account.gid}:`),
    };
    await this.launch(this.port, ["/usr/sbin/sshd", "-De", "-f", this.write("sshd_config", settings)], {
      ...account,
      env,
    });
  }

  login() {
    return { host: "127.0.0.1", port: this.port, user: "partner", password, hostKey: this.fingerprint("host-ed25519") };
  }

  newKey(name: string, ...options: string[]) {
    run("ssh-keygen", "-q", "-N", "", ...options, "-f", this.path(name));
    return this.path(name);
  }

  fingerprint(name: string, hash = "sha256") {
    return run("ssh-keygen", "-E", hash, "-lf", this.path(`${name}.pub`)).split(" ")[1];
  }

  authorize(key: string) {
    appendFileSync(this.path("authorized_keys"), readFileSync(`${key}.pub`));
    return key;
  }
}
