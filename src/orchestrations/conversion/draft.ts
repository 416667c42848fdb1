import { posix } from "node:path";
import type { Place } from "../../base/index.ts";
import type { Expression, Type, TypeSyntax } from "../../dotnet/index.ts";
import type { MessageMap } from "../../maps/index.ts";
import { Bridge } from "../xlang/bridge.ts";
import { compileValue } from "../xlang/expressions.ts";
import type { MessageKind } from "../xlang/message-view.ts";
import { candidatesFor } from "../xlang/odx-files.ts";
import { Refusal } from "../xlang/refusal.ts";
import { forked, type Site } from "../xlang/site.ts";
import type { Statement } from "../xlang/syntax.ts";
import type { Toolkit } from "../xlang/toolkit.ts";
import type { Local } from "./locals.ts";
import { Names, quoted, type Line } from "./text.ts";

export interface Setting {
  readonly toolkit: Toolkit;
  readonly service: Site["service"];
  /** What the compiler knew as it came to each statement. */
  readonly sites: ReadonlyMap<Statement, Site>;
  readonly maps: ReadonlyMap<Statement, { readonly name: string; readonly map: MessageMap }>;
  /** The file that an .odx becomes. Undefined if it stays. */
  readonly moduleOf: (path: string) => string | undefined;
  readonly sourceLines: readonly string[];
}

/** One orchestration while it is being written as TypeScript. */
export class Draft {
  readonly setting: Setting;
  readonly bridge: Bridge;
  readonly names = new Names();
  /** By their names in the .odx, where no name hides another. */
  readonly locals = new Map<string, Local>();
  /** The ports of its own that it uses, by name. */
  readonly ports = new Map<string, { readonly name: string; readonly declaration: string }>();
  readonly imports = new Map<string, string>();
  readonly constants = new Map<string, string>();
  /** Of the statement that is being written. */
  site!: Site;
  block: readonly object[] = [];
  /** The messages of a construct that nothing has filled yet. */
  blank = new Set<Local>();
  isInCompensation = false;
  /** The name by which a handler rethrows. */
  handling: (() => string) | undefined;
  /** The nearest `flow.scope` is a transaction of the .odx. */
  mayCompensate = true;
  /** The transactions that have become a `flow.scope` with something to undo. */
  readonly undoable = new Set<string>();
  #overridesMessage: boolean | undefined;

  constructor(setting: Setting) {
    this.setting = setting;
    this.bridge = new Bridge(setting.toolkit, setting.service.file.path);
  }

  /** If some class of the application does, only C# knows what an exception's `Message` is. */
  get overridesMessage(): boolean {
    const { sources } = this.setting.toolkit.options;
    const overrides = (path: string): boolean =>
      /\.cs$/i.test(path) && /override\s+string\s+Message\b/i.test(sources.read(path).toString());
    return (this.#overridesMessage ??= sources.paths().some(overrides));
  }

  refusal(message: string, at: Place, symbol?: string): Refusal {
    const shape = this.site?.shape ?? this.setting.service.syntax.name;
    return new Refusal([
      { code: "convert.unsupported", kind: "unsupported", message: `In "${shape}": ${message}`, symbol, ...at },
    ]);
  }

  /** Writes a block of its own. `changes` hold only inside it. */
  inner<T>(write: () => T, changes: Partial<Pick<Draft, "isInCompensation" | "handling" | "mayCompensate">> = {}): T {
    const { block, site, isInCompensation, handling, mayCompensate } = this;
    Object.assign(this, changes, { block: [...block, {}] });
    const written = write();
    Object.assign(this, { block, site, isInCompensation, handling, mayCompensate });
    return written;
  }

  localAt(syntax: Expression | undefined): Local | undefined {
    return syntax?.kind === "name" ? this.locals.get(syntax.name) : undefined;
  }

  /** A compensation sees a variable as its declaration's place decides, so that must not move. */
  read(local: Local): string {
    return (this.isInCompensation ? local.hoist() : local).mention(this.block);
  }

  assign(local: Local, value: string): Line {
    this.blank.delete(local);
    return (this.isInCompensation ? local.hoist() : local).assignment(this.block, value);
  }

  /** Undefined for what is no value, such as the name of a class. */
  typeOf(syntax: Expression): Type | undefined {
    const site = forked(this.site);
    site.flow.assigned = undefined;
    try {
      return compileValue(syntax, site).type;
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  findType(syntax: TypeSyntax): Type | undefined {
    const { toolkit, service } = this.setting;
    return toolkit.embedding.findType(syntax, service.namespace).value;
  }

  /** The name that means this type of message outside any namespace. */
  messageType(syntax: TypeSyntax, namespace = this.setting.service.namespace): string {
    const { toolkit } = this.setting;
    const written = toolkit.embedding.typeText(syntax);
    const kind = toolkit.messageKind(syntax, namespace);
    const candidates = [written, kind.parts[0]?.type?.name ?? written, ...candidatesFor(written, namespace)];
    const found = candidates.find((name) => name.includes(".") && isSameKind(this.bridge.messageKind(name), kind));
    if (found === undefined) throw this.refusal(`The type ${written} has no full name.`, syntax.at, written);
    return found;
  }

  propertyName(written: string, at: Place, namespace = this.setting.service.namespace): string {
    const { key } = this.setting.toolkit.property(written, namespace, at);
    return candidatesFor(written, namespace).findLast((name) => this.bridge.property(name)?.key === key)!;
  }

  /** A constant of the file that holds a long name. */
  constant(name: string, kind: "Type" | "Map" | "Pipeline"): string {
    if (!this.constants.has(name)) this.constants.set(name, this.names.constant(name.split(".").at(-1)!, kind));
    return this.constants.get(name)!;
  }

  imported(module: string, name: string): string {
    const relative = posix.relative(posix.dirname(this.setting.service.file.path), module);
    const path = quoted(relative.startsWith("../") ? relative : `./${relative}`);
    if (!this.imports.has(path)) this.imports.set(path, this.names.variable(name, "Flow"));
    return this.imports.get(path)!;
  }
}

export function isSameKind(one: MessageKind | undefined, other: MessageKind): boolean {
  const textOf = ({ isMultiPart, parts }: MessageKind): string =>
    JSON.stringify([
      isMultiPart,
      parts.map(({ name, type, messageTypes, documents }) => [
        name,
        type?.name,
        messageTypes,
        documents.map((each) => each.strongName),
      ]),
    ]);
  return one !== undefined && textOf(one) === textOf(other);
}
