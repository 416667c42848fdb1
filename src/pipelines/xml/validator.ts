import type { Body } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { unsupported } from "../component.ts";
import type { PipelineRun } from "../pipeline.ts";

export function requireValidatable(_types: readonly DocumentType[]): void {
  throw unsupported("ValidateDocument", "Validation is not supported.", "Turn it off.");
}

export async function validateDocument(_type: DocumentType, _body: Body, _run: PipelineRun): Promise<void> {
  requireValidatable([]);
}
