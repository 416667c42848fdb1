import { readFileSync } from "node:fs";

export const salesXml = readFileSync(new URL("../fixtures/Sales.xml", import.meta.url), "utf8");

/** A .btt with a dimension for each entry: its name, its type, and the attributes and content of its DataLevel. */
export const profile = (activity: string, ...dimensions: (readonly [string, string, string])[]) =>
  `<TrackingProfile Name="${activity}">${dimensions
    .map(
      ([name, type, level]) =>
        `<Dimension Name="${name}" DataType="${type}"><DataLevel ${level}</DataLevel></Dimension>`,
    )
    .join("\n")}</TrackingProfile>`;
