import type { Compiled } from "../base/index.ts";
import type { Orchestration } from "./orchestration.ts";
import type { XlangCompiler } from "./xlang/compile.ts";
import type { OrchestrationCompilerOptions } from "./xlang/toolkit.ts";

export type { OrchestrationCompilerOptions };

/** Compiles the orchestrations of one application. A front end is loaded when its first file is compiled. */
export class OrchestrationCompiler {
  readonly #options: OrchestrationCompilerOptions;
  #xlang: Promise<XlangCompiler> | undefined;

  constructor(options: OrchestrationCompilerOptions) {
    this.#options = options;
  }

  /** An .odx that holds only types gives no value and no findings. */
  async compile(path: string): Promise<Compiled<Orchestration>> {
    this.#xlang ??= import("./xlang/compile.ts").then(({ XlangCompiler }) => XlangCompiler.open(this.#options));
    return (await this.#xlang).compile(path);
  }
}
