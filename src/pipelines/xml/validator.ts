import { WaybillError } from "../../base/index.ts";
import { bodyOf, readBody, type Body } from "../../messages/index.ts";
import { validationFindings, validatorFor, type DocumentType, type Schema } from "../../schemas/index.ts";
import { standardComponent, unsupported } from "../component.ts";
import type { PipelineRun } from "../pipeline.ts";
import { flag, schemas } from "../settings.ts";
import { converter } from "../step.ts";
import { readXml, rootTypeOf } from "./reading.ts";

export const xmlValidator = standardComponent({
  name: "xmlValidator",
  className: "Microsoft.BizTalk.Component.XmlValidator",
  direction: "either",
  settings: { documents: schemas("DocumentSpecName"), recoverable: flag("RecoverableInterchangeProcessing") },
  create({ documents, recoverable }, { types }) {
    requireValidatable(documents);
    const step = converter(async (message, run) => {
      const type = types.require(await rootTypeOf(message, run, "receive"), documents, message.context);
      await validateDocument(type, bodyOf(await readXml(message, run)), run);
      return message;
    });
    // A schema's patterns can run for as long as any code.
    return { ...step, isUserCode: true, recovers: () => recoverable };
  },
});

/** Throws if documents of any of these types could not be validated. */
export function requireValidatable(types: readonly DocumentType[]): void {
  for (const type of types) {
    const [fault] = validationFindings(schemaOf(type));
    if (!fault) continue;
    const message = `${type.messageType} cannot be validated. ${fault.message}`;
    throw unsupported(fault.symbol ?? type.messageType, message, "Or turn validation off.");
  }
}

export async function validateDocument(type: DocumentType, body: Body, { limits }: PipelineRun): Promise<void> {
  const validator = await validatorFor(schemaOf(type));
  validator.validate(await readBody(body, limits.treeBytes), limits);
}

function schemaOf({ schema, messageType }: DocumentType): Schema {
  if (schema) return schema;
  throw new WaybillError("pipeline.no-schema", {
    message: `${messageType} is declared without a schema, so it cannot be validated.`,
    hint: 'Give it one with "schema:", or turn validation off.',
  });
}
