import { posix } from "node:path";
import { type Sources, WaybillError } from "../../../base/index.ts";

export interface SourceFile {
  readonly file: string;
  readonly content: Buffer | string;
}

/**
 * The files that a stylesheet can reach. They are all read while it is compiled, so that a deployment holds them and
 * so that no message can name any other.
 */
export class Documents {
  private readonly sources: Sources | undefined;
  private readonly contents = new Map<string, Buffer | string>();

  constructor(sources: Sources | undefined) {
    this.sources = sources;
  }

  add(source: SourceFile): SourceFile {
    this.contents.set(source.file, source.content);
    return source;
  }

  /** While compiling: a file that the stylesheet names. */
  read(name: string, base: string): SourceFile {
    const file = this.resolve(name, base);
    if (file !== undefined && !this.contents.has(file)) this.add({ file, content: this.sources!.read(file) });
    return this.find(name, base);
  }

  /** While compiling: for a name that is computed, the `.xml` files in the folder of `base` and below it. */
  readAllBeside(base: string): void {
    const folder = posix.join(posix.dirname(base), "/").replace(/^\.\/$/, "");
    for (const file of this.sources?.paths() ?? []) {
      if (file.startsWith(folder) && /\.xml$/i.test(file)) this.add({ file, content: this.sources!.read(file) });
    }
  }

  find(name: string, base: string): SourceFile {
    const file = this.resolve(name, base);
    const content = file === undefined ? undefined : this.contents.get(file);
    if (file !== undefined && content !== undefined) return { file, content };
    throw new WaybillError("xslt.missing-document", {
      message: `The file "${name.slice(0, 200)}" is not among the application's files.`,
      hint: "Put it beside the stylesheet and name it by a relative path. Addresses and absolute paths are never read.",
      symbol: name.slice(0, 200),
    });
  }

  private resolve(name: string, base: string): string | undefined {
    const path = name.trim().replace(/#.*/s, "").replaceAll("%20", " ");
    if (path === "") return base;
    return /^([a-z][\w+.-]*:|[/\\])/i.test(path) ? undefined : this.sources?.findFile(path, base);
  }
}
