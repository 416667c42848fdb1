import { openApiDocument } from "../../api/index.ts";
import { operations } from "../../operations/index.ts";
import { print } from "../terminal.ts";

export function printOpenApi(): Promise<void> {
  return print(`${JSON.stringify(openApiDocument(operations), undefined, 2)}\n`);
}
