import { existsSync } from "node:fs";
import { freePort, password, TestServer } from "../../remote/test-support/servers.ts";

// Debian's wrapper on the path switches user and uses the system's folders. The script behind it does neither.
const program = "/usr/lib/rabbitmq/bin/rabbitmq-server";

export class RabbitServer extends TestServer {
  static readonly isInstalled = existsSync(program);
  port = 0;

  url(port = this.port) {
    return `amqp://app:${password}@127.0.0.1:${port}`;
  }

  async start() {
    this.port = await freePort();
    const epmdPort = await freePort();
    const settings = `listeners.tcp.1 = 127.0.0.1:${this.port}
      default_user = app
      default_pass = ${password}
      cluster_name = test`;
    const env = {
      PATH: process.env.PATH,
      HOME: this.root,
      LANG: "C.UTF-8",
      ERL_EPMD_ADDRESS: "127.0.0.1",
      ERL_EPMD_PORT: String(epmdPort),
      ERL_AFLAGS:
        "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none",
      ERL_INETRC: this.write("inetrc", '{lookup, [file]}.\n{host, {127,0,0,1}, ["localhost"]}.'),
      RABBITMQ_NODENAME: "test@localhost",
      // Naming the node at start-up leaves out RabbitMQ's own port check, which listens on every address.
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "-sname test@localhost",
      RABBITMQ_CONF_ENV_FILE: this.write("rabbitmq-env.conf", ""),
      RABBITMQ_CONFIG_FILE: this.write("rabbitmq.conf", settings),
      RABBITMQ_ENABLED_PLUGINS_FILE: this.write("enabled_plugins", "[]."),
      RABBITMQ_MNESIA_BASE: this.path("data"),
      RABBITMQ_LOG_BASE: this.path("log"),
    };
    await this.launch(epmdPort, ["epmd"], { env });
    await this.launch(this.port, [program], { env, cwd: this.root });
  }
}
