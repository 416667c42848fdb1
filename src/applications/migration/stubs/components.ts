import { groupBy, type Finding, type Sources } from "../../../base/index.ts";
import { readBtp } from "../../../pipelines/index.ts";
import { kindOfFile } from "../../sources/project-file.ts";
import { headOf, propertyName, quoted, type Stub } from "./stub.ts";

const emptyValues: Readonly<Record<string, string>> = { number: "0", boolean: "false" };

export function componentStubs(findings: readonly Finding[], sources: Sources): Stub[] {
  const byName = groupBy(
    findings.filter(({ code }) => code === "pipeline.needs-component"),
    ({ symbol }) => symbol!,
  );
  return [...byName].map(([name, own]) => {
    const pipelines = new Set(own.flatMap(({ file }) => (file && kindOfFile(file) === "pipeline" ? file : [])));
    const given = [...pipelines]
      .flatMap((path) => readBtp(sources, path).components)
      .flatMap((component) => (component.name === name ? component.settings : []));
    // The values stay in the pipelines, as one may be a password.
    const defaults = [...groupBy(given, (setting) => setting.name)].map(([key, uses]) => {
      const type = typeof uses.find(({ value }) => value !== undefined)?.value;
      return `    ${propertyName(key)}: ${emptyValues[type] ?? '""'},\n`;
    });
    const settings =
      defaults.length > 0
        ? `  // Each pipeline and port lays its own values over these.\n  settings: {\n${defaults.join("")}  },\n`
        : "";
    const text = `${headOf(`the pipeline component ${name}`, own)}
import { defineComponent, notWritten } from "waybill";

export default defineComponent({
${settings}  async execute(message, { settings, text, withBody }) {
    return notWritten(${quoted(name)});
  },
});
`;
    return { collection: "components", key: name, text };
  });
}
