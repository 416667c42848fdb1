import { describeError, isBadInput } from "../../base/index.ts";
import { DotNetException } from "../../dotnet/index.ts";
import type { DocumentType, SchemaCatalog } from "../../schemas/index.ts";
import type { MessageTypes } from "../message-types.ts";
import type { PipelineRun } from "../pipeline.ts";
import { type Step } from "../step.ts";
import type { PropertyValues } from "./properties.ts";

export const componentNamespace = "Microsoft.BizTalk.Component";
export const documentSpecException = `${componentNamespace}.Interop.DocumentSpecException`;

/** Where a component stands. */
export interface Position {
  readonly pipelineName: string;
  readonly stageId: string;
  readonly stageIndex: number;
  readonly componentIndex: number;
  /** The file from which .NET names are resolved. */
  readonly from: string;
  readonly types: MessageTypes;
  /** A standard component by its class name, with those of these properties that it has. Throws if they are wrong. */
  standardStep(className: string, properties: ReadonlyMap<string, unknown>): Step;
}

/** IPipelineContext, for one message. It is the message factory and the resource tracker too. */
export class PipelineContext {
  readonly position: Position;
  readonly values: PropertyValues;
  readonly run: PipelineRun;
  /** The message once failed here by itself, as part of a batch. */
  isResumed = false;

  constructor(position: Position, values: PropertyValues, run: PipelineRun) {
    this.position = position;
    this.values = values;
    this.run = run;
  }

  documentOfType(messageType: string): DocumentType {
    const { catalog } = this.position.types;
    return catchableAs(documentSpecException, () => catalog.byMessageType(messageType) ?? absent("type", messageType));
  }
}

export function documentNamed(catalog: SchemaCatalog, name: string, from?: string): DocumentType {
  return catalog.byTypeName(name, from) ?? absent("name", name);
}

function absent(by: string, name: string): never {
  throw new DotNetException(documentSpecException, `No deployed schema has the ${by} ${name}.`);
}

/** A fault of the message, as an exception that C# can catch. Any other error stays as it is. */
export function asException(typeName: string, error: unknown): unknown {
  return isBadInput(error) ? new DotNetException(typeName, describeError(error)) : error;
}

export function catchableAs<T>(typeName: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw asException(typeName, error);
  }
}
