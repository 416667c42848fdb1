import { InvalidArgumentError, type Command } from "commander";
import { lazily } from "../lazily.ts";

const actions = lazily(() => import("./schema-actions.ts"));

export function addSchemaCommands(program: Command): void {
  const schema = program.command("schema").description("parse, write, validate, sample and infer with a schema");
  const withSchema = (name: string, description: string, kinds = "an .xsd file"): Command =>
    schema
      .command(name)
      .description(description)
      .argument("<schema>", kinds)
      .option("--root <name>", "which root to use, where the schema has several");
  const charset = "--charset <name>";
  const eitherKind = "an .xsd file, or a JSON Schema in a .json file";

  withSchema("parse", "print a flat file as XML")
    .argument("<file>", "the flat file, or - for standard input")
    .option(charset, "the file's encoding, instead of the schema's code page")
    .action(actions.parse);

  withSchema("write", "print an XML document as a flat file")
    .argument("<file>", "the XML document, or - for standard input")
    .option(charset, "the encoding to write, instead of the schema's code page")
    .option("--truncate", "cut a value that is too long for its field, rather than fail")
    .action(actions.write);

  withSchema("validate", "check XML, flat files or JSON against a schema", eitherKind)
    .argument("<files...>", "the files, or - for standard input")
    .option(charset, "a flat file's encoding, instead of the schema's code page")
    .action(actions.validate);

  withSchema("sample", "print a valid instance of a schema")
    .option("--seed <number>", "another number gives another instance", parseSeed, 1)
    .action(actions.sample);

  schema
    .command("types")
    .description("print TypeScript types for a schema")
    .argument("<schema>", eitherKind)
    .option("--root <name>", "only this root of an .xsd file, or the name for a JSON Schema's type")
    .action(actions.types);

  schema
    .command("infer")
    .description("print a schema for a sample CSV, fixed-width, XML or JSON file")
    .argument("<file>", "the sample, or - for standard input")
    .option("--root <name>", "the name of the root; the default comes from the file's name")
    .option("--namespace <uri>", "the target namespace of a flat-file schema")
    .option(charset, "the sample's encoding; the default is utf-8")
    .option("--delimiter <text>", "what parts the cells, such as ; or \\t", (text) => text.replace("\\t", "\t"))
    .option("--widths <list>", "the lengths of fixed-width fields, such as 6,10,8", parseWidths)
    .option("--split", "make each row a message of its own, for the flat-file disassembler")
    .option("--header", "the first row names the columns")
    .option("--no-header", "the first row is data")
    .action(actions.infer);
}

function parseWidths(text: string): number[] {
  if (/^[1-9]\d{0,6}(, ?[1-9]\d{0,6})*$/.test(text)) return text.split(",").map(Number);
  throw new InvalidArgumentError("Give whole numbers with commas between them.");
}

function parseSeed(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}
