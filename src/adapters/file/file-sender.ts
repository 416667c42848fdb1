import { describeError, hasCode, WaybillError, type Clock } from "../../base/index.ts";
import type { Outgoing, Sender } from "../adapter.ts";
import { unfilledMacro } from "../folders/file-names.ts";
import { SendFailure } from "../send-failure.ts";
import { AppendedFiles } from "./appended-files.ts";
import { makeFolder } from "./disk.ts";
import { WholeFiles } from "./whole-files.ts";

export interface Naming {
  readonly copyMode: "create" | "overwrite" | "append";
  nameOf(outgoing: Outgoing): string;
  /** No two messages get the same name. */
  readonly unique: boolean;
}

export async function openFileSender(folder: string, naming: Naming, clock: Clock): Promise<Sender> {
  const write = writerFor(folder, naming, clock);
  let underWay = 0;
  let becameIdle: (() => void) | undefined;
  // A folder that cannot be made now fails each send, with the reason.
  await makeFolder(folder).catch(() => {});
  return {
    async send(outgoing) {
      const name = naming.nameOf(outgoing);
      underWay++;
      try {
        await write(name, outgoing).catch(async (error: unknown) => {
          if (!hasCode(error, "ENOENT")) throw error;
          await makeFolder(folder);
          await write(name, { ...outgoing, repeat: true });
        });
        return undefined;
      } catch (error) {
        throw error instanceof WaybillError ? error : cannotWrite(folder, name, error);
      } finally {
        if (--underWay === 0) becameIdle?.();
      }
    },
    async close() {
      if (underWay > 0) await new Promise<void>((resolve) => (becameIdle = resolve));
    },
  };
}

function writerFor(folder: string, naming: Naming, clock: Clock): (name: string, outgoing: Outgoing) => Promise<void> {
  if (naming.copyMode === "append") {
    const appended = new AppendedFiles(folder, clock);
    return (name, outgoing) => appended.append(name, outgoing);
  }
  const files = new WholeFiles(folder, clock);
  // A name that only means "no name" is shared by strangers, so one must not replace another.
  return (name, outgoing) =>
    naming.copyMode === "overwrite" && unfilledMacro(name) === undefined
      ? files.overwrite(name, outgoing)
      : files.create(name, outgoing, naming.unique);
}

function cannotWrite(folder: string, name: string, cause: unknown): SendFailure {
  const permanent = hasCode(cause, "ENAMETOOLONG");
  return new SendFailure("file.cannot-write", {
    message: `${name} could not be written in ${folder} (${describeError(cause)}).`,
    hint: permanent ? "Use a shorter fileName." : "Check that the folder is mounted, is writable and has room.",
    permanent,
    cause,
  });
}
