import { createHash } from "node:crypto";
import { type Compiled, describePlace, type Finding, groupBy, type Sources, didYouMean } from "../base/index.ts";
import { decodeText } from "../xml/index.ts";
import { readBrl } from "./brl/brl-file.ts";
import { attempt, refusal } from "./faults.ts";
import { byVersion, type PolicyDefinition, type RulesFile, titleOf, type Versioned, type Vocabulary } from "./model.ts";
import { policyText, vocabularyText } from "./text/printer.ts";
import { readRulesText } from "./text/rules-file.ts";

export type RuleSources = Pick<Sources, "read" | "findFile">;

/** Reads files of policies and vocabularies, in either form, each once. */
export class Catalog {
  readonly #sources: RuleSources;
  readonly #paths: () => readonly string[];
  readonly #published: readonly Vocabulary[];
  readonly #files = new Map<string, Compiled<RulesFile>>();

  /** `paths` gives the files in which vocabularies are looked for, before those that are `published`. */
  constructor(sources: RuleSources, paths: () => readonly string[], published: readonly Vocabulary[] = []) {
    this.#sources = sources;
    this.#paths = paths;
    this.#published = published;
  }

  /** Of the files that can be read. */
  get contents(): RulesFile {
    return merged(this.#paths().flatMap((path) => this.read(path).value ?? []));
  }

  /** With no version, the latest. */
  policy(name: string, version?: string): PolicyDefinition | undefined {
    return chosen(this.contents.policies, name, version);
  }

  /** It is no more than a warning, as a policy may be published apart from the application. */
  warningsOnCalling(name: string): Finding[] {
    const known = this.contents.policies.map((one) => one.name);
    if (known.includes(name)) return [];
    const hint = didYouMean(name, known) ?? "Add its file, or publish and deploy it before this runs.";
    const message = `The application has no policy ${name}. ${hint}`;
    return [{ code: "rules.unknown-policy", kind: "warning", message, symbol: name }];
  }

  read(path: string): Compiled<RulesFile> {
    if (!this.#files.has(path)) {
      // Set first, so that files which use each other end here.
      this.#files.set(path, { value: undefined, findings: [] });
      const findings: Finding[] = [];
      const read = attempt(findings, { at: { file: path } }, () => this.#read(path));
      this.#files.set(path, read ?? { value: undefined, findings });
    }
    return this.#files.get(path)!;
  }

  #read(path: string): Compiled<RulesFile> {
    const bytes = this.#sources.read(path);
    const isXml = /^[^\w#]*</.test(bytes.toString("latin1", 0, 1024));
    if (isXml) return readBrl(bytes, path, (id) => this.#vocabulary((one) => one.id === id));
    return readRulesText(decodeText(bytes), path, {
      findVocabulary: ({ name, version }) => this.#vocabulary((one) => one.name === name && one.version === version),
      readTable: (relativePath) => {
        const file = this.#sources.findFile(relativePath, path);
        return file === undefined ? undefined : { file, bytes: this.#sources.read(file) };
      },
    });
  }

  /** Files that hold no vocabulary are left unread: they may be waiting for the one that is being read. */
  #vocabulary(isWanted: (vocabulary: Vocabulary) => boolean): Vocabulary | undefined {
    const mayDefine = (path: string): boolean => /(^|<)vocabulary\s/m.test(decodeText(this.#sources.read(path)));
    for (const path of this.#paths()) {
      const found =
        this.#files.has(path) || mayDefine(path) ? this.read(path).value?.vocabularies.find(isWanted) : undefined;
      if (found) return found;
    }
    return this.#published.find(isWanted);
  }
}

/** Where a version is defined twice, the first counts. */
export function merged(files: readonly RulesFile[]): RulesFile {
  const distinct = <Item extends Versioned>(items: Item[]): Item[] =>
    Array.from(groupBy(items, titleOf).values(), ([first]) => first!);
  return {
    policies: distinct(files.flatMap(({ policies }) => policies)),
    vocabularies: distinct(files.flatMap(({ vocabularies }) => vocabularies)),
  };
}

/** Copies of a policy that have its version, but not its rules. */
export function conflictsAmong(policies: readonly PolicyDefinition[]): Finding[] {
  return [...groupBy(policies, titleOf)].flatMap(([title, [first, ...others]]) =>
    others
      .filter((other) => digestOf(other) !== digestOf(first!))
      .flatMap(({ at, name }) => {
        const message = `${describePlace(first!.at)} defines ${title} too, with other rules. Give one of them a new version.`;
        return refusal("defined-twice", message, { ...at, symbol: name }).findings;
      }),
  );
}

export function chosen<Item extends Versioned>(
  items: readonly Item[],
  name: string,
  version?: string,
): Item | undefined {
  const named = items.filter((item) => item.name === name);
  return version === undefined
    ? named.sort((a, b) => byVersion(b, a))[0]
    : named.find((item) => item.version === version);
}

export function definitionText(definition: PolicyDefinition | Vocabulary): string {
  return "rules" in definition ? policyText(definition) : vocabularyText(definition);
}

/** The same for the same rules, wherever and however they are laid out. */
export function digestOf(definition: PolicyDefinition | Vocabulary): string {
  return createHash("sha256").update(definitionText(definition)).digest("hex");
}
