import { openLibrary, type CodeHost, type OpenLibrary } from "../applications/index.ts";
import {
  blocks,
  describeFinding,
  silentLogger as log,
  WaybillError,
  type Clock,
  type Compiled,
  type Finding,
} from "../base/index.ts";
import { Spool, type Message } from "../messages/index.ts";
import { bytesOf, messageOf, TestMessage, type Content, type Properties } from "./test-message.ts";

export interface PipelineOptions {
  readonly properties?: Properties;
  /** As beside `use` in waybill.yaml. */
  readonly settings?: Readonly<Record<string, unknown>>;
}

interface Surroundings extends CodeHost {
  readonly folder: string;
  readonly environment: NodeJS.ProcessEnv;
  readonly spoolFolder: string;
  readonly clock: Clock;
}

/** Runs one map or pipeline of an application, whether or not a port uses it. */
export class Transforms {
  readonly #surroundings: Surroundings;
  #opened: Promise<OpenLibrary> | undefined;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  async map(name: string, inputs: readonly Content[]): Promise<TestMessage[]> {
    const { library, path, limits } = await this.#open();
    const { clock } = this.#surroundings;
    const map = usable(await library.maps.find(name, path));
    const results = await map.transform(inputs.map(bytesOf), { limits, log, clock });
    return results.map((bytes) => new TestMessage(bytes, clock.now()));
  }

  async pipeline(name: string, input: Content, { properties, settings = {} }: PipelineOptions): Promise<TestMessage[]> {
    const { library, path, limits } = await this.#open();
    const { pipelines } = library;
    const { clock, spoolFolder } = this.#surroundings;
    const request = { use: pipelines.interpret(name), settings, from: path, placeOf: () => ({}) };
    const run = { limits, log, spool: new Spool(spoolFolder, limits.bodyBytes) };
    const given = messageOf(input, properties);
    const results: TestMessage[] = [];
    const keep = async (message: Message | undefined): Promise<void> => {
      if (message) results.push(await TestMessage.of(message, clock.now()));
    };
    if (pipelines.directionOf(request) === "send") await keep(await usable(pipelines.send(request)).send(given, run));
    else
      await usable(pipelines.receive(request)).receive(given, run, ({ message, error }) =>
        error ? Promise.reject(error) : keep(message),
      );
    return results;
  }

  #open(): Promise<OpenLibrary> {
    const { folder, environment } = this.#surroundings;
    return (this.#opened ??= openLibrary(folder, environment, this.#surroundings));
  }
}

function usable<T>({ value, findings }: Compiled<T>): T {
  if (findings.some(blocks)) throw refusal(findings.filter(blocks));
  return value!;
}

export function refusal(problems: readonly Finding[]): WaybillError {
  return new WaybillError(problems[0]!.code, { message: problems.map(describeFinding).join("\n") });
}
