// Runs one input through a map or a pipeline.
import { createWriteStream, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline as pipe } from "node:stream/promises";
import { openLibrary } from "../applications/index.ts";
import {
  blocks,
  describeFinding,
  silentLogger as log,
  WaybillError,
  type Compiled,
  type Limits,
} from "../base/index.ts";
import type { GivenDatabases } from "../databases/index.ts";
import {
  bodyOf,
  Context,
  FileBody,
  inlineBodyBytes,
  mainBody,
  Spool,
  tooLarge,
  type Message,
} from "../messages/index.ts";
import { readWhole } from "./files.ts";

export type Subject = { readonly database?: GivenDatabases | undefined } & (
  | { readonly map: string }
  | { readonly pipeline: string; readonly app?: string | undefined; readonly settings: Record<string, unknown> }
);

export interface Replayer {
  /** An input is a folder, with a file for each source in the order of their names. */
  readonly takesFolders: boolean;
  /** One result is the file `output`. Several are numbered in a folder of that name. */
  replay(input: string, output: string): Promise<void>;
}

/** Throws if the subject cannot run. */
export async function openReplayer(subject: Subject, scratch: string): Promise<Replayer> {
  const options = { databases: subject.database };
  if ("map" in subject) {
    if (!statSync(subject.map, { throwIfNoEntry: false })?.isFile())
      throw new WaybillError("file.missing", { message: "There is no such file.", file: subject.map });
    const { library, path, limits } = await openLibrary(subject.map, process.env, options);
    const map = usable(await library.maps.byFile(path));
    const takesFolders = map.sourceTypes.length > 1;
    const sourcesIn = (folder: string): string[] =>
      readdirSync(folder)
        .sort()
        .map((name) => join(folder, name));
    return {
      takesFolders,
      async replay(input, output) {
        const results = await map.transform((takesFolders ? sourcesIn(input) : [input]).map(readWhole), {
          limits,
          log,
        });
        for (const [place, bytes] of results.entries()) writeFileSync(fileFor(output, place, results.length), bytes);
      },
    };
  }

  const { pipeline: name, app, settings } = subject;
  const isBeside = /\.btp$/i.test(name) && app === undefined;
  const { library, path, limits, findings } = await openLibrary(isBeside ? name : (app ?? "."), process.env, options);
  const pipelines = usable({ value: library.pipelines, findings });
  const request = {
    use: isBeside ? basename(path) : pipelines.interpret(name),
    settings,
    from: path,
    placeOf: () => ({}),
  };
  const receiving = pipelines.directionOf(request) === "receive" ? usable(pipelines.receive(request)) : undefined;
  const sending = receiving ? undefined : usable(pipelines.send(request));
  return {
    takesFolders: false,
    async replay(input, output) {
      const spool = new Spool(scratch, limits.bodyBytes);
      const [message, run] = [messageIn(input, limits), { limits, log, spool }];
      const save = (made: Message, file: string): Promise<void> =>
        pipe(mainBody(made).chunks(), createWriteStream(file));
      // Each document waits for the next, as only then is it known whether it is alone.
      let [last, count] = [await sending?.send(message, run), 0];
      await receiving?.receive(message, run, async (document) => {
        if (document.error !== undefined) throw document.error;
        if (last) await save(last, fileFor(output, count++, Infinity));
        last = document.message;
      });
      if (last) await save(last, fileFor(output, count, count + 1));
      spool.release();
    },
  };
}

function messageIn(file: string, { bodyBytes }: Limits): Message {
  const { size } = statSync(file);
  if (size > bodyBytes) throw tooLarge("bodyBytes", bodyBytes);
  const body = size > inlineBodyBytes ? new FileBody(file, size) : bodyOf(readWhole(file));
  return { context: new Context(undefined, [["FILE.ReceivedFileName", file]]), parts: [{ name: "body", body }] };
}

function fileFor(output: string, place: number, count: number): string {
  const file = count === 1 ? output : join(output, `#${place + 1}`);
  mkdirSync(dirname(file), { recursive: true });
  return file;
}

function usable<T>({ value, findings }: Compiled<T>): T {
  const problems = findings.filter(blocks);
  if (problems.length === 0) return value!;
  throw new WaybillError(problems[0]!.code, { message: problems.map((each) => describeFinding(each)).join("\n") });
}
