import { addToGroup, blocks, type Finding, type Sources } from "../../base/index.ts";
import { SchemaCatalog, type Schema, type SchemaLoader, type SchemaProperty } from "../../schemas/index.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import { kindOfFile } from "../sources/project-file.ts";

export interface PropertyInSchema {
  readonly property: SchemaProperty;
  readonly path: string;
}

export interface DeployedSchemas {
  readonly catalog: SchemaCatalog;
  /** By key, .NET name and bare name. */
  readonly propertiesByName: ReadonlyMap<string, readonly PropertyInSchema[]>;
  /** About schemas that are left out: no port names them, but a message might have needed them. */
  readonly warnings: readonly Finding[];
}

const soapSchemas = ["BTS.soap_envelope_1__1", "BTS.soap_envelope_1__2"];

/** Every schema among the sources, except a stray copy of one that a project lists. */
export function deploySchemas(sources: Sources, loader: SchemaLoader): DeployedSchemas {
  const warnings: Finding[] = [];
  const paths = sources.paths().filter((path) => kindOfFile(path) === "schema");
  const sound = paths.flatMap((path) => {
    const { value, findings } = loader.load(path);
    const fault = findings.find(blocks);
    if (fault) warnings.push({ ...fault, kind: "warning", message: `Schema ${path} is left out. ${fault.message}` });
    return value ?? [];
  });
  const typesOf = ({ documents }: Schema): string[] => documents.map(({ messageType }) => messageType);
  const listed = new Set(sound.filter(({ dotNet }) => dotNet).flatMap(typesOf));
  const schemas = withoutBorrowedCopies(
    sound.filter((schema) => schema.dotNet || !typesOf(schema).some((type) => listed.has(type))),
  );

  // A service may answer any request with a fault, so these are deployed everywhere.
  const own = new Set(schemas.flatMap(typesOf));
  const envelopes = soapSchemas.map((name) => loader.load(name).value!);
  schemas.push(...envelopes.filter((schema) => !typesOf(schema).some((type) => own.has(type))));

  const propertiesByName = new Map<string, PropertyInSchema[]>();
  for (const { properties, path } of schemas) {
    for (const property of properties) {
      for (const name of new Set([property.key, property.name, property.dotNetName ?? property.key]))
        addToGroup(propertiesByName, name, { property, path });
    }
  }
  return { catalog: new SchemaCatalog(schemas, sources), propertiesByName, warnings };
}

/** A project that is referred to by its path may also be in an application that is referred to, or in two. */
function withoutBorrowedCopies(schemas: readonly Schema[]): Schema[] {
  const namesOf = ({ documents, properties }: Schema): string[] => [
    ...documents.map(({ messageType }) => messageType),
    ...properties.map(({ key }) => key),
  ];
  const owners = new Map<string, string | undefined>();
  const ownLast = schemas.toSorted(
    (a, b) => Number(mountOf(b.path) !== undefined) - Number(mountOf(a.path) !== undefined),
  );
  for (const schema of ownLast) for (const name of namesOf(schema)) owners.set(name, mountOf(schema.path));
  return schemas.filter((schema) => namesOf(schema).every((name) => owners.get(name) === mountOf(schema.path)));
}
