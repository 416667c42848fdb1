import { biztalkNamespace } from "../../schemas/index.ts";
import type { FunctoidEntry, MapFile, Script } from "./map-file.ts";
import { tag, type Markup, type Origin, type Tag } from "./markup.ts";

export const inlineCSharpNamespace = `${biztalkNamespace}/userCSharp`;

interface Method {
  readonly name: string;
  readonly arity: number;
  readonly isPublic: boolean;
}

interface Template {
  readonly name: string;
  readonly parameters: readonly string[];
}

const commentOrLiteral = /\/\/.*|\/\*[^]*?\*\/|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'/g;

/**
 * The methods that a piece of inline C# declares, found without loading the C# parser. A heading with no body counts:
 * it is how a functoid calls the method of another.
 */
function methodsIn(code: string): Method[] {
  const methods: Method[] = [];
  let depth = 0;
  let header = "";
  for (const piece of [...code.replace(commentOrLiteral, " ").split(/([{};]|=>)/), ""]) {
    if (depth === 0 && ["{", "=>", ";", ""].includes(piece)) {
      const [, before = "", name, parameters = ""] = /^([^=(]*\s)([\p{L}\p{N}_]+)\s*\(([^]*)\)\s*$/u.exec(header) ?? [];
      const listed = parameters.replace(/<[^()]*?>|\[.*?\]/g, "").trim();
      if (name)
        methods.push({ name, arity: listed ? listed.split(",").length : 0, isPublic: /\bpublic\b/.test(before) });
    }
    depth += piece === "{" ? 1 : piece === "}" ? -1 : 0;
    header = piece;
  }
  return methods;
}

/** The method that a Scripting functoid calls. */
export function entryMethod(code: string, inputCount: number): string | undefined {
  const methods = methodsIn(code);
  return (methods.find(({ arity, isPublic }) => isPublic && arity === inputCount) ?? methods[0])?.name;
}

export function templateIn(code: string): Template | undefined {
  const body = code.replace(/<!--[^]*?-->/g, "");
  const [, name, content = ""] =
    /<xsl:template\s[^>]*?\bname\s*=\s*["']([^"']*)["']([^]*?)(?:<\/xsl:template|$)/.exec(body) ?? [];
  const parameters = [...content.matchAll(/<xsl:param\s[^>]*?\bname\s*=\s*["']([^"']*)/g)].map((match) => match[1]!);
  return name === undefined ? undefined : { name, parameters };
}

/** The code that stands at the top level of a map's stylesheet. A functoid with no links still adds its own. */
export class Scripts {
  /** Class names by prefix. */
  readonly classes = new Map<string, string>();
  readonly #firstUses = new Map<Script, Origin>();
  readonly #scripts: readonly { script: Script; origin: Origin }[];

  constructor(file: MapFile) {
    const titled = (page: string, { id, script }: FunctoidEntry): { script: Script; origin: Origin }[] =>
      script ? [{ script, origin: { title: `Scripting functoid ${id} on page "${page}"`, place: script.place } }] : [];
    this.#scripts = file.pages.flatMap(({ name, functoids }) => functoids.flatMap((entry) => titled(name, entry)));
    for (const { script } of this.#in("ExternalAssembly")) if (script.className) this.prefixOf(script.className);
  }

  get inlineXslt(): string {
    return [...this.#in("Xslt"), ...this.#in("XsltCallTemplate")].map(({ script }) => script.code).join("\n");
  }

  get declaredMethods(): Set<string> {
    return new Set(this.#in("CSharp").flatMap(({ script }) => methodsIn(script.code).map(({ name }) => name)));
  }

  /** Lets a finding in a script name a target node. */
  noteUse(script: Script, origin: Origin): void {
    if (!this.#firstUses.has(script)) this.#firstUses.set(script, origin);
  }

  prefixOf(className: string): string {
    const prefix = [...this.classes].find(([, name]) => name === className)?.[0] ?? `ScriptNS${this.classes.size}`;
    this.classes.set(prefix, className);
    return prefix;
  }

  templates(): Markup[] {
    const scripts = firstOfEach(this.#in("XsltCallTemplate"), (code) => templateIn(code)?.name);
    return scripts.map(({ script, origin }) => ({ verbatim: script.code, origin }));
  }

  csharp(): Tag[] {
    const signature = (code: string): string | undefined =>
      methodsIn(code).map(({ name, arity }) => `${name}/${arity}`)[0];
    return firstOfEach(
      this.#in("CSharp").filter(({ script }) => /[{;]/.test(script.code.replace(commentOrLiteral, ""))),
      signature,
    ).map(({ script, origin }) => {
      const verbatim = `<![CDATA[${script.code.replaceAll("]]>", "]]]]><![CDATA[>")}\n]]>`;
      return tag("msxsl:script", { language: "C#", "implements-prefix": "userCSharp" }, [
        { verbatim, origin: this.#firstUses.get(script) ?? origin },
      ]);
    });
  }

  #in(language: string): { script: Script; origin: Origin }[] {
    return this.#scripts.filter(({ script }) => script.language === language);
  }
}

/** Functoids that declare the same thing share the first one's code, whatever their own says. */
function firstOfEach<T extends { script: Script }>(
  all: readonly T[],
  declares: (code: string) => string | undefined,
): T[] {
  const keys = all.map(({ script }) => declares(script.code) ?? script.code.trim());
  return all.filter((_, index) => keys.indexOf(keys[index]!) === index);
}
