// The model holds XPaths without prefixes, as BizTalk writes them. The text form has shorter ways to say them.
import { stepsOf } from "../facts/xml-paths.ts";
import { refusal } from "../faults.ts";

const name = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const localStep = new RegExp(`^(@?)(${name})$`, "u");
const literalOrPrefixed = new RegExp(`'[^']*'|"[^"]*"|(${name}):(${name})`, "gu");
const literalOrSpeltOut = new RegExp(
  String.raw`\*\[local-name\(\)='(${name})' and namespace-uri\(\)='([^']*)'\]|'[^']*'|"[^"]*"`,
  "gu",
);

/** `/Order/Line` or `@id`, whose steps match in any namespace. */
export function fromLocalPath(path: string): string {
  const steps = path.split("/").map((step) => {
    if (/^\.{0,2}$/.test(step)) return step;
    if (localStep.test(step)) return step.replace(localStep, "$1*[local-name()='$2']");
    throw refusal("syntax", `"${path}" is more than names with slashes between them. Write xpath in the place of at.`);
  });
  return steps.join("/");
}

/** Undefined if the path asks for a namespace, or is not simple. */
export function toLocalPath(xpath: string): string | undefined {
  const isLocal = stepsOf(xpath)?.every(({ namespace }) => namespace === undefined);
  return isLocal ? xpath.replace(/\*\[local-name\(\)\s*=\s*'([^']*)'\]/g, "$1") : undefined;
}

export function withoutPrefixes(xpath: string, namespaces: ReadonlyMap<string, string>): string {
  return xpath.replace(literalOrPrefixed, (found, prefix?: string, local?: string) => {
    if (prefix === undefined) return found;
    const uri = namespaces.get(prefix);
    if (uri !== undefined) return `*[local-name()='${local}' and namespace-uri()='${uri}']`;
    throw refusal("syntax", `The prefix ${prefix} is not declared. Add: namespace ${prefix} = "...".`, {
      symbol: prefix,
    });
  });
}

export function withPrefixes(xpath: string, prefixOf: (uri: string) => string): string {
  return xpath.replace(literalOrSpeltOut, (found, local?: string, uri?: string) =>
    local === undefined ? found : uri ? `${prefixOf(uri)}:${local}` : local,
  );
}
