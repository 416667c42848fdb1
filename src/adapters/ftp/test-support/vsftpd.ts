import { chownSync, existsSync } from "node:fs";
import { account, freePort, password, TestServer } from "../../remote/test-support/servers.ts";

/** vsftpd on three ports. Its one user is `ftp`, who has a password. `limited` may not rename, has no TLS, and takes two connections. */
export class Vsftpd extends TestServer {
  static readonly isInstalled = existsSync("/usr/sbin/vsftpd");
  readonly ports = { plain: 0, implicit: 0, limited: 0 };
  caFile = "";

  async start() {
    const { certificate, key } = this.certificate();
    this.caFile = certificate;
    const extras = {
      plain: "",
      implicit: "implicit_ssl=YES",
      limited: "cmds_denied=RNFR,SIZE\nmax_per_ip=2\nssl_enable=NO",
    };
    for (const [name, extra] of Object.entries(extras)) {
      const port = (this.ports[name] = await freePort());
      const switches = `listen run_as_launching_user anonymous_enable secure_email_list_enable write_enable ssl_enable
        anon_upload_enable anon_mkdir_write_enable anon_other_write_enable allow_anon_ssl ascii_upload_enable
        ascii_download_enable`;
      const file = this.write(
        `${name}.conf`,
        `${switches.replace(/(\w+)\s*/g, "$1=YES\n")}listen_address=127.0.0.1
        listen_port=${port}
        anon_root=${this.root}
        email_password_file=${this.write("passwords", password)}
        rsa_cert_file=${certificate}
        rsa_private_key_file=${key}
        anon_umask=022
        anon_world_readable_only=NO
        delay_failed_login=0
        seccomp_sandbox=NO
        isolate=NO
        isolate_network=NO
        ${extra}`,
      );
      chownSync(file, account.uid, account.gid);
      await this.launch(port, ["/usr/sbin/vsftpd", file]);
    }
  }

  login() {
    return { host: "127.0.0.1", port: this.ports.plain, user: "ftp", password, security: "none" };
  }
}
