import { addToGroup, type Finding } from "../../../base/index.ts";
import type { DotNet } from "../../../dotnet/index.ts";
import type { XmlElement } from "../../../xml/index.ts";
import { type Findings, msxslNamespace, namespaceOfPrefix, required } from "../compiler/grammar.ts";
import type { Declaration } from "../compiler/modules.ts";
import type { ExtensionObject } from "../extensions.ts";
import { extensionOfClass } from "./bridge.ts";

export type ScriptCompiler = Pick<DotNet, "script">;

export interface Scripts {
  readonly byNamespace: ReadonlyMap<string, readonly ExtensionObject[]>;
  wereCalled(): boolean;
}

/** The `msxsl:script` blocks of a stylesheet. One that cannot run is a fault only if it is called. */
export async function compileScripts(
  declarations: readonly Declaration[],
  findings: Findings,
  open: (() => Promise<ScriptCompiler>) | undefined,
): Promise<Scripts> {
  const blocksByNamespace = new Map<string, XmlElement[]>();
  for (const { element } of declarations.filter(({ element }) => element.is("script", msxslNamespace))) {
    const namespace = findings.within(element, () =>
      namespaceOfPrefix(element, required(element, "implements-prefix")),
    );
    if (namespace) addToGroup(blocksByNamespace, namespace, element);
  }
  let wereCalled = false;
  const noticing = (object: ExtensionObject): ExtensionObject => ({
    has: (name) => object.has(name),
    compile(name, argumentCount) {
      wereCalled = true;
      return object.compile(name, argumentCount);
    },
  });
  const byNamespace = new Map<string, ExtensionObject[]>();
  for (const [namespace, blocks] of blocksByNamespace)
    byNamespace.set(namespace, [noticing(await objectOf(blocks, open))]);
  return { byNamespace, wereCalled: () => wereCalled };
}

async function objectOf(blocks: readonly XmlElement[], open?: () => Promise<ScriptCompiler>): Promise<ExtensionObject> {
  const foreign = blocks.find((block) => !open || !/^(c#|cs|csharp)$/i.test(languageOf(block).trim()));
  if (foreign) {
    const symbol = languageOf(foreign);
    const message = `Scripts in ${symbol} cannot run here. Rewrite the script in C#, or the map in TypeScript.`;
    return failing([{ code: "xslt.script-language", kind: "unsupported", message, symbol, ...foreign.place }]);
  }
  const { value, findings } = (await open!()).script(
    blocks.map((block) => ({
      code: block.text,
      file: block.file,
      line: block.line,
      usings: block.childrenNamed("using", msxslNamespace).flatMap((using) => using.attribute("namespace") ?? []),
    })),
  );
  return value ? extensionOfClass(value) : failing(findings);
}

function languageOf(block: XmlElement): string {
  return block.attribute("language") ?? "JScript";
}

function failing(findings: readonly Finding[]): ExtensionObject {
  return { has: () => true, compile: () => ({ value: undefined, findings }) };
}
