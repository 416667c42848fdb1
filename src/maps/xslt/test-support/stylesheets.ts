import { compileStylesheet, type StylesheetOptions, type TransformOptions } from "../index.ts";

/** The declarations start on line 2. */
export function stylesheet(declarations: string, version = "1.0"): string {
  return `<xsl:stylesheet version="${version}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:ms="urn:schemas-microsoft-com:xslt" xmlns:u="urn:user" exclude-result-prefixes="ms u">
${declarations}</xsl:stylesheet>`;
}

export const atRoot = (body: string) => `<xsl:template match="/">${body}</xsl:template>`;
export const valueOf = (select: string) => `<xsl:value-of select="${select}"/>`;

export function compile(declarations: string, options?: StylesheetOptions, version?: string) {
  return compileStylesheet({ file: "maps/a.xsl", content: stylesheet(declarations, version) }, options);
}

export async function compiled(declarations: string, options?: StylesheetOptions) {
  const { value, findings } = await compile(declarations, options);
  if (!value) throw new Error(findings.map(({ message }) => message).join("\n"));
  return value;
}

/** The result, without an XML declaration. */
export async function run(declarations: string, input = "<r/>", options: StylesheetOptions & TransformOptions = {}) {
  const value = await compiled(declarations, options);
  return value.transform(input, { output: { omitXmlDeclaration: true }, ...options }).toString();
}
