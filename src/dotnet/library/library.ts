import { jsonTypes } from "../packages/json-convert.ts";
import { loggingTypes } from "../packages/logging.ts";
import { streamingTypes } from "../packages/streaming.ts";
import { translatorType } from "../packages/xml-translator.ts";
import { pathTypes } from "../packages/xpath-reader.ts";
import type { TypeDefinition } from "../types/definition.ts";
import { characterTypes } from "./characters.ts";
import { configurationTypes } from "./configuration.ts";
import { convertTypes } from "./convert.ts";
import { cultureTypes } from "./cultures.ts";
import { dateTypes } from "./dates.ts";
import { dictionaryTypes } from "./dictionaries.ts";
import { diagnosticTypes } from "./diagnostics.ts";
import { encodingTypes } from "./encodings.ts";
import { escapingTypes } from "./escaping.ts";
import { exceptionTypes } from "./exceptions.ts";
import { guidTypes } from "./guids.ts";
import { linqTypes } from "./linq.ts";
import { listTypes } from "./lists.ts";
import { numberTypes } from "./numbers.ts";
import { objectTypes } from "./objects.ts";
import { regexTypes } from "./regex.ts";
import { resourceTypes } from "./resources.ts";
import { streamTypes } from "./streams.ts";
import { stringBuilderType } from "./string-builder.ts";
import { stringTypes } from "./strings.ts";
import { textStreamTypes } from "./text-streams.ts";
import { timeZoneTypes } from "./time-zones.ts";
import { xmlConvertTypes } from "./xml-convert.ts";
import { xmlLinqTypes } from "./xml-linq.ts";
import { xmlNodeTypes } from "./xml-nodes.ts";
import { xmlReaderTypes } from "./xml-readers.ts";
import { xmlWriterTypes } from "./xml-writers.ts";

/** All of .NET that compiled code can reach. Nothing in it touches a file, a process or a socket. */
export const library: readonly TypeDefinition[] = [
  ...objectTypes,
  ...exceptionTypes,
  ...numberTypes,
  ...characterTypes,
  ...stringTypes,
  stringBuilderType,
  ...convertTypes,
  ...dateTypes,
  ...cultureTypes,
  ...listTypes,
  ...dictionaryTypes,
  ...linqTypes,
  ...regexTypes,
  ...timeZoneTypes,
  ...guidTypes,
  ...encodingTypes,
  ...streamTypes,
  ...textStreamTypes,
  ...escapingTypes,
  ...xmlConvertTypes,
  ...xmlNodeTypes,
  ...xmlReaderTypes,
  ...xmlWriterTypes,
  ...xmlLinqTypes,
  ...diagnosticTypes,
  ...configurationTypes,
  ...resourceTypes,
  ...jsonTypes,
  ...loggingTypes,
  ...streamingTypes,
  translatorType,
  ...pathTypes,
];
