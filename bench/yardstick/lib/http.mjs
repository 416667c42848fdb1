// Just enough HTTP/1.1 on raw sockets, always on 127.0.0.1. Bodies are latin1 strings (one char per byte).
import net from "node:net";

export const HOST = "127.0.0.1";

/** Returns a 'data' listener that calls onMessage(head, body) for each whole request or response. */
function reader(onMessage) {
  let rest = "";
  return (chunk) => {
    rest += chunk.latin1Slice();
    for (let split; (split = rest.indexOf("\r\n\r\n")) >= 0;) {
      const head = rest.slice(0, split);
      const length = /\r\ncontent-length: *(\d+)/i.exec(head);
      let end = split + 4;
      let body = "";
      if (length) {
        end += Number(length[1]);
        body = rest.slice(split + 4, end);
      } else if (/\r\ntransfer-encoding: *chunked/i.test(head)) {
        for (let size = 1; size > 0;) {
          const line = rest.indexOf("\r\n", end);
          if (line < 0) return;
          size = parseInt(rest.slice(end, line), 16) || 0;
          body += rest.slice(line + 2, line + 2 + size);
          end = line + size + 4;
        }
      }
      if (end > rest.length) return;
      rest = rest.slice(end);
      onMessage(head, body);
    }
  };
}

/** Calls onRequest(path, body, reply) for each request; reply(status) answers with an empty body. */
export async function listen(port, onRequest) {
  const sockets = new Set();
  const server = net.createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    const reply = (status) => socket.write(`HTTP/1.1 ${status} OK\r\nContent-Length: 0\r\n\r\n`, "latin1");
    socket.on(
      "data",
      reader((head, body) => onRequest(head.split(" ", 2)[1], body, reply)),
    );
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  });
  await new Promise((resolve, reject) =>
    server.once("error", reject).listen({ port, host: HOST, backlog: 4096 }, resolve),
  );
  const close = () => {
    sockets.forEach((socket) => socket.destroy());
    return new Promise((resolve) => server.close(resolve));
  };
  return { port: server.address().port, close };
}

/** Keep-alive connections, one request at a time on each. A request is repeated until it is answered 2xx. */
export class Client {
  retries = 0;
  #queue = [];
  #next = 0;
  #idle = [];
  #sockets = new Set();
  #closed = false;

  constructor(port, connections) {
    this.port = port;
    for (let i = 0; i < connections; i++) this.#connect();
  }

  /** `body` is a function, so that a long queue holds no bodies. */
  post(path, body, done) {
    this.#enqueue({ path, body, done });
  }

  close() {
    this.#closed = true;
    this.#sockets.forEach((socket) => socket.destroy());
  }

  #enqueue(job) {
    this.#queue.push(job);
    this.#idle.pop()?.();
  }

  #connect() {
    if (this.#closed) return;
    const socket = net.connect({ port: this.port, host: HOST, noDelay: true });
    this.#sockets.add(socket);
    let job;
    const retry = (failed) => {
      this.retries++;
      setTimeout(() => this.#enqueue(failed), 50);
    };
    const work = () => {
      if (this.#next === this.#queue.length) return void this.#idle.push(work);
      job = this.#queue[this.#next];
      this.#queue[this.#next++] = undefined;
      const body = job.body();
      socket.write(
        `POST ${job.path} HTTP/1.1\r\nHost: ${HOST}:${this.port}\r\nContent-Type: application/xml\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
        "latin1",
      );
    };
    socket.on("connect", work).on("error", () => {});
    socket.on(
      "data",
      reader((head) => {
        const answered = job;
        if (!answered) return;
        job = undefined;
        work();
        if (head[9] === "2") answered.done();
        else retry(answered);
      }),
    );
    socket.on("close", () => {
      this.#sockets.delete(socket);
      this.#idle = this.#idle.filter((other) => other !== work);
      if (this.#closed) return;
      if (job) retry(job);
      setTimeout(() => this.#connect(), 100);
    });
  }
}
