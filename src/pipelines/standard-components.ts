import { unsupported, type StandardComponent } from "./component.ts";
import { flatFileAssembler } from "./flat-file/assembler.ts";
import { flatFileDisassembler } from "./flat-file/disassembler.ts";
import { jsonDecoder } from "./json/decoder.ts";
import { jsonDisassembler } from "./json/disassembler.ts";
import { jsonEncoder } from "./json/encoder.ts";
import { mimeDecoder } from "./mime/decoder.ts";
import { mimeEncoder } from "./mime/encoder.ts";
import { partyResolution } from "./party.ts";
import { recoverableMaps } from "./port-maps.ts";
import { rulesComponent } from "./rules.ts";
import { xmlAssembler } from "./xml/assembler.ts";
import { xmlDisassembler } from "./xml/disassembler.ts";
import { xmlValidator } from "./xml/validator.ts";
import { zipDecoder, zipEncoder } from "./zip.ts";

/** Where two share a class name, a .btp gets the first. */
const components: readonly StandardComponent[] = [
  xmlDisassembler,
  xmlAssembler,
  xmlValidator,
  flatFileDisassembler,
  flatFileAssembler,
  jsonDisassembler,
  jsonDecoder,
  jsonEncoder,
  mimeDecoder,
  mimeEncoder,
  zipDecoder,
  zipEncoder,
  rulesComponent,
  recoverableMaps,
  partyResolution,
];

export const standardComponentNames = components.map(({ name }) => name);

export function findStandardComponent(name: string): StandardComponent | undefined {
  return components.find((component) => component.name === name || component.className === name);
}

/** Throws for the pipelines and components of BizTalk's EDI and AS2 support. */
export function refuseBusinessToBusiness(typeName: string): void {
  if (!/^Microsoft\.BizTalk\.Edi(Int)?\./i.test(typeName)) return;
  const message = `${typeName} belongs to ${/EdiInt|AS2/i.test(typeName) ? "AS2" : "EDI"}, which is not supported.`;
  throw unsupported(typeName, message, "Use another pipeline, or supply its components in TypeScript.");
}
