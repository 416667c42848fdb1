import { createHash, randomBytes } from "node:crypto";
import { describeError } from "../../../base/index.ts";
import { bodyOf, mainBody, type Body } from "../../../messages/index.ts";
import { between, sliceOf } from "../../../pipelines/index.ts";
import type { Outgoing, Sender } from "../../adapter.ts";
import { ifRefused, ServerRefusal } from "../../remote/faults.ts";
import type { BorrowedPool } from "../../remote/pool.ts";
import { SendFailure } from "../../send-failure.ts";
import { turns, type InTurn } from "../../turns.ts";
import { deliveryKey, expandFileName, nameTaken, ownFilePrefix, unfilledMacro } from "../file-names.ts";
import { urlOf } from "./addresses.ts";
import { joinPath, runAround, type FileServer, type FileSession, type RemoteFacts } from "./file-server.ts";
import type { RemoteSendSettings } from "./settings.ts";

const deliveriesRemembered = 10_000;

/** One attempt to send one message. */
interface Attempt {
  readonly session: FileSession;
  readonly outgoing: Outgoing;
  readonly body: Body;
  readonly name: string;
  readonly path: string;
  /** Starts the names of this delivery's temporary files. */
  readonly stem: string;
}

/** Puts files on an FTP or SFTP server: uploaded under a temporary name, and named once they are whole. */
export class RemoteSender implements Sender {
  readonly #server: FileServer;
  readonly #settings: RemoteSendSettings;
  readonly #pool: BorrowedPool<FileSession>;
  readonly #workFolder: string;
  /** No two messages get the same name. */
  readonly #unique: boolean;
  readonly #inTurn: InTurn;
  /** Deliveries that found their name taken, and so have written nothing. */
  readonly #turnedAway = new Set<string>();
  readonly #run = randomBytes(4).toString("hex");
  #attempts = 0;

  constructor(server: FileServer, settings: RemoteSendSettings, pool: BorrowedPool<FileSession>, amongNodes: InTurn) {
    this.#server = server;
    this.#settings = settings;
    this.#pool = pool;
    this.#workFolder = settings.temporaryFolder ?? settings.folder;
    this.#unique = settings.fileName.includes("%MessageID%");
    // Looking whether a name is free and taking it are two requests, between which another port or node may come.
    const { copyMode, uploadInPlace } = settings;
    const isRacy = copyMode === "append" || uploadInPlace || (copyMode === "create" && server.renameReplaces);
    this.#inTurn = isRacy && !this.#unique ? amongNodes : turns();
  }

  async send(outgoing: Outgoing): Promise<undefined> {
    const name = expandFileName(this.#settings.fileName, outgoing);
    const go = (): Promise<void> => this.#pool.use((session) => this.#attempt(session, name, outgoing));
    await this.#inTurn(urlOf(this.#server, this.#settings.folder, name), go).catch((error: unknown) => {
      throw error instanceof ServerRefusal ? this.#cannotWrite(name, error) : error;
    });
  }

  async close(): Promise<void> {
    this.#pool.close();
  }

  #attempt(session: FileSession, name: string, outgoing: Outgoing): Promise<void> {
    const { folder, copyMode } = this.#settings;
    const stem = `${ownFilePrefix}${deliveryKey(outgoing.deliveryId)}-`;
    const attempt = { session, outgoing, body: mainBody(outgoing.message), name, path: joinPath(folder, name), stem };
    return runAround(session, () => (copyMode === "append" ? this.#append(attempt) : this.#put(attempt)));
  }

  async #put(attempt: Attempt): Promise<void> {
    const { session, outgoing, body, name, path, stem } = attempt;
    for (const stray of await this.#straysOf(attempt)) await session.remove(stray).catch(ifRefused);
    // A name that only means "no name" is shared by strangers, so one must not replace another.
    const replaces = this.#settings.copyMode === "overwrite" && unfilledMacro(name) === undefined;
    const mark = replaces || this.#unique ? undefined : markOf(outgoing);
    if (this.#settings.uploadInPlace) {
      const isOwnName = this.#unique && outgoing.repeat && !this.#turnedAway.has(outgoing.deliveryId);
      if (replaces || isOwnName || !(await this.#isThere(attempt))) await this.#upload(session, path, body, mark);
      return;
    }
    if (!replaces && outgoing.repeat && (await this.#isThere(attempt))) return;

    // Each attempt has a name of its own, or a frozen node that woke could publish its successor's half-written file.
    const temporary = joinPath(this.#workFolder, `${stem}${this.#run}${this.#attempts++}.tmp`);
    try {
      await this.#upload(session, temporary, body, mark);
      if (!replaces && (await look(session, path))) throw this.#taken(attempt);
      await this.#inFolders(session, () => session.rename(temporary, path, replaces));
    } catch (error) {
      await session.remove(temporary).catch(() => {});
      throw error;
    }
  }

  /**
   * An empty note, named for the delivery and for where its record starts, stands while the record is written. By it a
   * repeat finishes a torn record, or sees that it is whole.
   */
  async #append(attempt: Attempt): Promise<void> {
    const { session, outgoing, body, path, stem } = attempt;
    const size = (await look(session, path))?.size ?? 0;
    const strays = await this.#straysOf(attempt);
    const start = Math.max(...strays.map((stray) => Number(/-(\d+)\.tmp$/.exec(stray)?.[1] ?? -1)));
    let written = 0;
    if (start >= 0 && start < size) {
      const there = await session.download(path, size, outgoing.spool);
      const length = Math.min(body.size, there.size - start);
      if ((await this.#digest(there, start, start + length)) === (await this.#digest(body, 0, length)))
        written = length;
    }
    const note = joinPath(this.#workFolder, `${stem}${written > 0 ? start : size}.tmp`);
    await this.#upload(session, note, bodyOf(""));
    if (this.#workFolder !== this.#settings.folder && size === 0) await this.#makeFolders(session);
    if (written === 0 || written < body.size) await session.append(path, sliceOf(body, written));
    for (const each of new Set([...strays, note])) await session.remove(each).catch(() => {});
  }

  /** The temporary files that earlier attempts left. */
  async #straysOf({ session, outgoing, stem }: Attempt): Promise<string[]> {
    const listing = outgoing.repeat ? await session.list(this.#workFolder).catch(ifRefused) : undefined;
    const names = listing?.map(({ name }) => name).filter((name) => name.startsWith(stem) && !name.includes("/"));
    return names?.map((name) => joinPath(this.#workFolder, name)) ?? [];
  }

  /** True if an earlier attempt wrote the file, and false if the name is free. Otherwise it fails. */
  async #isThere(attempt: Attempt): Promise<boolean> {
    const { session, outgoing, body, path } = attempt;
    const facts = await look(session, path);
    if (!facts) {
      this.#turnedAway.delete(outgoing.deliveryId);
      return false;
    }
    if (this.#mayBeOwn(attempt, facts)) {
      const there = await session.download(path, facts.size, outgoing.spool).catch(ifRefused);
      // A drop box may not be read. There the name and the size must do.
      if (there ? (await this.#digest(there)) === (await this.#digest(body)) : this.#unique) return true;
    }
    throw this.#taken(attempt);
  }

  /** Name and content do not say whose a file is, as two messages may share both. */
  #mayBeOwn({ outgoing, body }: Attempt, { size, mark, modifiedAt }: RemoteFacts): boolean {
    if (!outgoing.repeat || this.#turnedAway.has(outgoing.deliveryId)) return false;
    if (size !== body.size && !this.#server.convertsText) return false;
    if (this.#unique) return true;
    return mark === undefined ? modifiedAt + 1_000 > outgoing.publishedAt : mark === markOf(outgoing);
  }

  #upload(session: FileSession, path: string, body: Body, mark?: number): Promise<void> {
    return this.#inFolders(session, () => session.upload(path, body, mark));
  }

  /** Servers do not agree on how to say that a folder is missing, so any refusal is taken to mean it, once. */
  async #inFolders(session: FileSession, write: () => Promise<void>): Promise<void> {
    try {
      await write();
    } catch (error) {
      if (!(error instanceof ServerRefusal)) throw error;
      await this.#makeFolders(session);
      await write();
    }
  }

  async #makeFolders(session: FileSession): Promise<void> {
    for (const folder of new Set([this.#settings.folder, this.#workFolder])) {
      const steps = folder.split("/");
      for (const [at, step] of steps.entries())
        if (!/^\.?$/.test(step)) await session.makeFolder(steps.slice(0, at + 1).join("/")).catch(ifRefused);
    }
  }

  async #digest(body: Body, start = 0, end = body.size): Promise<string> {
    const hash = createHash("sha256");
    for await (const chunk of between(body.chunks(), start, end))
      hash.update(this.#server.convertsText ? chunk.filter((byte) => byte !== 0x0d) : chunk);
    return hash.digest("hex");
  }

  #taken({ outgoing, name }: Attempt): SendFailure {
    this.#turnedAway.add(outgoing.deliveryId);
    if (this.#turnedAway.size > deliveriesRemembered) this.#turnedAway.delete(this.#turnedAway.values().next().value!);
    return nameTaken(urlOf(this.#server, this.#settings.folder, name), name);
  }

  #cannotWrite(name: string, cause: ServerRefusal): SendFailure {
    return new SendFailure("file.cannot-write", {
      message: `${urlOf(this.#server, this.#settings.folder, name)} could not be written. ${describeError(cause)}`,
      hint: "Check the user's rights and quota. If the server allows no temporary names, set temporaryFolder or uploadInPlace.",
      cause,
    });
  }
}

/** A drop box may refuse to say what it holds. A rename then has the last word. */
function look(session: FileSession, path: string): Promise<RemoteFacts | undefined> {
  return session.stat(path).catch(ifRefused);
}

function markOf({ deliveryId }: Outgoing): number {
  return Number.parseInt(deliveryKey(deliveryId).slice(0, 6), 16);
}
