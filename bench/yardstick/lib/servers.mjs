// Throwaway servers: each in the given directory, on 127.0.0.1 only, with fsync on and no calls to other hosts.
// Each returns { store, pid, stop }, where `store` is the address its clients use.
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { HOST } from "./http.mjs";
import { freePort, start } from "./processes.mjs";

const { PATH } = process.env;
const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8", stdio: "pipe" }).trim();
const says = (pattern) => (child) => pattern.test(child.output);
const accepts = (port) => () =>
  new Promise((resolve) => {
    const socket = net.connect(port, HOST, () => (socket.destroy(), resolve(true))).on("error", () => resolve(false));
  });

function postgresBin() {
  const root = "/usr/lib/postgresql";
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => b - a) : [];
  return (
    versions.map((v) => join(root, v, "bin")).find((bin) => existsSync(join(bin, "initdb"))) ??
    output("pg_config", "--bindir")
  );
}

export async function file(dir) {
  return { store: join(dir, "store.db"), stop() {} };
}

export async function postgres(dir, overrides = {}) {
  const [bin, data, port] = [postgresBin(), join(dir, "postgres"), await freePort()];
  const options = { cwd: data, env: { PATH } };
  mkdirSync(data, { mode: 0o700 });
  if (process.getuid() === 0) {
    // PostgreSQL refuses to run as root.
    Object.assign(options, {
      uid: Number(output("id", "-u", "postgres")),
      gid: Number(output("id", "-g", "postgres")),
    });
    chownSync(data, options.uid, options.gid);
  }
  execFileSync(join(bin, "initdb"), ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C"], options);
  const settings = {
    listen_addresses: HOST,
    port,
    unix_socket_directories: "",
    fsync: "on",
    synchronous_commit: "on",
    shared_buffers: "512MB",
    max_wal_size: "4GB",
    max_connections: 200,
    jit: "off",
    default_toast_compression: "lz4",
    ...overrides,
  };
  const args = ["-D", data, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)];
  const launch = () => start(join(bin, "postgres"), args, options).until(says(/ready to accept connections/));
  let child = await launch();
  return {
    store: `postgres://postgres@${HOST}:${port}/postgres`,
    pid: child.pid,
    stop: (signal = "SIGQUIT") => child.stop(signal),
    /** Starts it again if it has ended. */
    async revive() {
      if (child.ended) child = await launch();
    },
  };
}

export async function redis(dir) {
  const port = await freePort();
  const args = [
    "--bind",
    HOST,
    "--port",
    port,
    "--dir",
    dir,
    "--save",
    "",
    "--appendonly",
    "yes",
    "--appendfsync",
    "always",
  ];
  const child = await start("redis-server", args).until(says(/Ready to accept connections/));
  return { store: `redis://${HOST}:${port}`, pid: child.pid, stop: () => child.stop("SIGKILL") };
}

export async function rabbitmq(dir) {
  const [port, epmdPort] = [await freePort(), await freePort()];
  const write = (name, text) => (writeFileSync(join(dir, name), text), join(dir, name));
  const env = {
    PATH,
    HOME: dir,
    LANG: "C.UTF-8",
    ERL_EPMD_ADDRESS: HOST,
    ERL_EPMD_PORT: epmdPort,
    ERL_AFLAGS: "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
    ERL_INETRC: write("inetrc", '{lookup, [file]}.\n{host, {127,0,0,1}, ["localhost"]}.\n'), // no DNS queries
    RABBITMQ_NODENAME: "yardstick@localhost",
    // Naming the node at start-up leaves out RabbitMQ's own port check, which listens on every address.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "-sname yardstick@localhost",
    RABBITMQ_CONF_ENV_FILE: write("rabbitmq-env.conf", ""),
    RABBITMQ_CONFIG_FILE: write("rabbitmq.conf", `listeners.tcp.1 = ${HOST}:${port}\ncluster_name = yardstick\n`),
    RABBITMQ_ENABLED_PLUGINS_FILE: write("enabled_plugins", "[].\n"),
    RABBITMQ_MNESIA_BASE: join(dir, "mnesia"),
    RABBITMQ_LOG_BASE: join(dir, "log"),
  };
  // Debian's wrapper on PATH switches user and uses the system's directories; the real script does neither.
  const debian = "/usr/lib/rabbitmq/bin/rabbitmq-server";
  const epmd = await start("epmd", [], { env }).until(accepts(epmdPort));
  const child = await start(existsSync(debian) ? debian : "rabbitmq-server", [], { env, cwd: dir }).until(
    accepts(port),
  );
  return { store: `amqp://${HOST}:${port}`, pid: child.pid, stop: () => child.stop().then(() => epmd.stop()) };
}

export async function temporal(dir) {
  const port = await freePort();
  const dynamic = {
    "frontend.enableServerVersionCheck": false,
    "system.enableEagerWorkflowStart": true,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
  };
  const args = [
    "server",
    "start-dev",
    "--headless",
    "--ip",
    HOST,
    "--port",
    port,
    "--log-level",
    "error",
    "--db-filename",
    join(dir, "temporal.db"),
    "--sqlite-pragma",
    "journal_mode=WAL",
    "--sqlite-pragma",
    "synchronous=FULL",
    ...Object.entries(dynamic).flatMap(([name, value]) => ["--dynamic-config-value", `${name}=${value}`]),
  ];
  const env = { PATH, HOME: dir, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const child = await start("temporal", args, { env }).until(says(/Server: +\S+:\d+/));
  return { store: `${HOST}:${port}`, pid: child.pid, stop: () => child.stop("SIGKILL") };
}
