import { sourcesAround } from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import { readJsonSchema } from "../../pipelines/index.ts";
import { parseJson } from "../../schemas/index.ts";
import { decodeText } from "../../xml/index.ts";

/** Gives what a JSON Schema finds wrong with a document: its first fault, as a port would report it. */
export function jsonValidator(file: string): (bytes: Buffer) => WaybillError[] {
  const { sources, path } = sourcesAround(file);
  const schema = readJsonSchema(sources, path.split("/").at(-1)!, path);
  return (bytes) => {
    const fault = schema.faultOf(parseJson(decodeText(bytes)));
    return fault === undefined ? [] : [new WaybillError("json.invalid", { message: `It is not valid: ${fault}.` })];
  };
}
