import { expect, test } from "vitest";
import { memorySources, projectText } from "../applications/test-support/memory-sources.ts";
import { SchemaCatalog, SchemaLoader } from "../schemas/index.ts";
import { ContextProperties } from "./context-properties.ts";
import { field, xsd } from "./test-support/artifacts.ts";

test("where two property schemas give one .NET name, the nearest wins", () => {
  const project = (folder) => ({
    [`${folder}/Shop.btproj`]: projectText("Shop", ["Properties.xsd"]),
    [`${folder}/Properties.xsd`]: xsd(`urn:${folder}`, field("Id"), '<b:schemaInfo schema_type="property"/>'),
  });
  const sources = memorySources({ ...project("old"), ...project("new") });
  const loader = new SchemaLoader(sources);
  const schemas = ["old", "new"].map((folder) => loader.load(`${folder}/Properties.xsd`).value);
  const properties = new ContextProperties(new SchemaCatalog(schemas, sources));
  expect(properties.find("Shop.Id", "old/Flow.odx").key).toBe("urn:old#Id");
  expect(properties.find("Shop.Id", "new/Flow.odx").key).toBe("urn:new#Id");
});
