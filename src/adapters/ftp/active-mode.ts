import { once } from "node:events";
import { createServer, isIPv4, type AddressInfo, type Server, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { connect, TLSSocket } from "node:tls";
import type { FTPContext, FTPResponse } from "basic-ftp";

/** basic-ftp has passive mode alone. This is its `prepareTransfer` for active mode, where the server connects back. */
export async function enterActiveMode(ftp: FTPContext): Promise<FTPResponse> {
  const { localAddress: here = "", remoteAddress: there } = ftp.socket;
  const listener = createServer().listen(0, here);
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  const channel = new AwaitedChannel(listener);
  listener.on("connection", (socket) => {
    // Anyone else who finds the port must neither get the file nor supply it.
    if (socket.remoteAddress !== there || !listener.listening) return void socket.destroy();
    const session = ftp.tlsSessionStore ?? (ftp.hasTLS ? (ftp.socket as TLSSocket).getSession() : undefined);
    const secured = ftp.hasTLS ? connect({ ...ftp.tlsOptions, socket, session }) : undefined;
    secured?.on("session", (next: Buffer) => (ftp.tlsSessionStore = next));
    channel.attach(secured ?? socket);
  });
  ftp.dataSocket = channel as unknown as Socket;
  return ftp.request(
    isIPv4(here) ? `PORT ${here.replaceAll(".", ",")},${port >> 8},${port & 255}` : `EPRT |2|${here}|${port}|`,
  );
}

/** Stands for the data socket, which basic-ftp wants before the command that makes the server connect. */
class AwaitedChannel extends Duplex {
  readonly #listener: Server;
  #socket: Socket | undefined;
  #isOpen = false;
  #onOpen: ((socket: Socket) => void) | undefined;

  constructor(listener: Server) {
    super();
    this.#listener = listener.on("error", (error) => this.destroy(error));
  }

  get bytesRead(): number {
    return this.#socket?.bytesRead ?? 0;
  }

  get bytesWritten(): number {
    return this.#socket?.bytesWritten ?? 0;
  }

  /** basic-ftp only ever turns this off, and watches the counts of bytes instead. */
  setTimeout(): this {
    return this;
  }

  attach(socket: Socket): void {
    this.#listener.close();
    this.#socket = socket;
    socket.on("error", (error) => this.destroy(error));
    socket.on("data", (chunk: Buffer) => this.push(chunk) || socket.pause());
    socket.on("end", () => this.push(null)).resume();
    const open = (): void => {
      this.#isOpen = true;
      this.#onOpen?.(socket);
    };
    if (socket instanceof TLSSocket) socket.once("secureConnect", open);
    else open();
  }

  override _read(): void {
    this.#socket?.resume();
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: (error?: Error | null) => void): void {
    this.#whenOpen((socket) => socket.write(chunk, done));
  }

  override _final(done: () => void): void {
    this.#whenOpen((socket) => socket.end(done));
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#listener.close();
    this.#socket?.destroy();
    done(error);
  }

  #whenOpen(action: (socket: Socket) => void): void {
    if (this.#isOpen) action(this.#socket!);
    else this.#onOpen = action;
  }
}
