import { blocks, describePlace } from "../../base/index.ts";
import { compileStylesheet, type Stylesheet } from "../../maps/index.ts";
import { decodeText, encodingOfMark, isNodeSet, toText, type XmlElement, type XPathValue } from "../../xml/index.ts";
import type { Env } from "../model.ts";
import { faulting, raise } from "./faults.ts";
import { xmlOf } from "./markup.ts";
import { qualified } from "./names.ts";
import type { Site } from "./site.ts";
import { isElement } from "./variables.ts";

/** `doXslTransform`. The standard has a fault for a stylesheet that is missing or wrong, so either is only a warning. */
export function transformer(
  location: string,
  at: XmlElement,
  site: Site,
): (env: Env, ...args: XPathValue[]) => XPathValue {
  const { sources, pending } = site.build;
  const file = sources.findFile(location, at.file!);
  let stylesheet: Stylesheet | undefined;
  let [fault, reason] = ["xsltStylesheetNotFound", `The stylesheet ${location} is not among the application's files.`];
  const warn = (): void => site.warn(at, "always-fails", `${reason} It will raise ${fault}.`);
  const compile = async (path: string): Promise<void> => {
    const { value, findings } = await compileStylesheet({ file: path, content: sources.read(path) }, { sources });
    const problem = findings.find(blocks);
    stylesheet = value;
    if (!problem) return;
    [fault, reason] = ["subLanguageExecutionFault", `${describePlace(problem)}: ${problem.message}`];
    warn();
  };
  if (file === undefined) warn();
  else pending.push(compile(file));
  site.build.runsUserCode = true;

  return (env, _location, source, ...pairs) => {
    const documents = site.documents(env);
    const { tree } = documents;
    if (!isNodeSet(source) || source.length !== 1 || !isElement(tree, source[0]!))
      return raise("xsltInvalidSource", "What is transformed must be one element.");
    if (!stylesheet) return raise(fault, reason);
    const parameters: Record<string, string | number | boolean> = {};
    for (let place = 0; place < pairs.length; place += 2) {
      const [written, value] = [toText(tree, pairs[place]!), pairs[place + 1]!];
      const name = written.includes(":") ? qualified(written, at) : undefined;
      if (isNodeSet(value) && value.some((node) => isElement(tree, node) && tree.end(node) > tree.firstChild(node) + 1))
        raise("subLanguageExecutionFault", `The parameter ${written} holds elements, and only texts can be passed.`);
      parameters[name ? `{${name.namespace}}${name.local}` : written] =
        typeof value === "object" ? toText(tree, value) : value;
    }
    return faulting("subLanguageExecutionFault", () => {
      const options = { limits: env.run.limits, parameters, keepsSpace: true };
      const result = stylesheet!.transform(xmlOf(tree, source[0]!), options);
      return stylesheet!.output.method === "text"
        ? decodeText(result, encodingOfMark(result))
        : [documents.read(result)];
    });
  };
}
