import { filesIn, soapBindingsOf, WsdlDocuments } from "../../adapters/index.ts";
import { WaybillError, type Compiled, type Sources } from "../../base/index.ts";
import { compileBpel, type Orchestration } from "../../orchestrations/index.ts";
import type { ReceivePipeline } from "../../pipelines/index.ts";
import { parseElement } from "../../xml/index.ts";
import type { Application } from "../application.ts";
import type { Outline } from "./outlines.ts";

export function isBpel(path: string): boolean {
  return /\.bpel$/i.test(path);
}

/** One that cannot be read goes by its path, and compiling it says what is wrong. */
export function bpelOutlineOf(path: string, bytes: Buffer): Outline {
  try {
    const process = parseElement(bytes);
    return { path, name: process.attribute("name") ?? path, line: process.line ?? 1, invokes: [] };
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return { path, name: path, line: 1, invokes: [] };
  }
}

export async function compileProcess(
  path: string,
  name: string | undefined,
  sources: Sources,
): Promise<Compiled<Orchestration>> {
  if (!sources.paths().includes(path)) {
    const message = `There is no file ${path}. Correct the name, letter case included.`;
    return { value: undefined, findings: [{ code: "bpel.not-found", kind: "invalid", message, symbol: path }] };
  }
  return compileBpel(path, name, {
    sources,
    openWsdl(wsdl) {
      const documents = new WsdlDocuments(wsdl, filesIn(sources));
      return { definitions: documents.definitions, schemas: documents.schemas, bindings: soapBindingsOf(documents) };
    },
  });
}

/** The pipeline, followed by what the processes that are bound to its receive port promote. */
export function withRecognition(
  pipeline: ReceivePipeline,
  receivePort: string,
  { orchestrations, portBindings }: Pick<Application, "orchestrations" | "portBindings">,
): ReceivePipeline {
  const takers = portBindings.flatMap(({ kind, boundTo, owner, name }) => {
    const recognize = orchestrations.find(({ orchestration }) => orchestration.name === owner)?.orchestration.recognize;
    return recognize && kind === "receive port" && boundTo === receivePort ? [{ recognize, port: name }] : [];
  });
  if (takers.length === 0) return pipeline;
  return {
    name: pipeline.name,
    runsUserCode: pipeline.runsUserCode,
    promotes: "unknown",
    receive: (input, run, emit) =>
      pipeline.receive(input, run, async (document) => {
        try {
          if (document.error === undefined)
            for (const { recognize, port } of takers) await recognize(port, document.message, run.limits);
        } catch (error) {
          if (!document.recoverable) throw error;
          return emit({ ...document, error });
        }
        return emit(document);
      }),
  };
}
