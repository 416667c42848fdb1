import type { Compiled, Place } from "../base/index.ts";
import type { Orchestration } from "./orchestration.ts";
import type { OdxConverter } from "./conversion/converter.ts";
import type { Bridge } from "./xlang/bridge.ts";
import type { XlangCompiler } from "./xlang/compile.ts";
import type { OrchestrationCompilerOptions } from "./xlang/toolkit.ts";

export type { Conversion, OdxConverter } from "./conversion/converter.ts";
export type { Bridge, OrchestrationCompilerOptions };

/** Compiles the orchestrations of one application. A front end is loaded when its first file is compiled. */
export class OrchestrationCompiler {
  readonly #options: OrchestrationCompilerOptions;
  #xlang: Promise<XlangCompiler> | undefined;

  constructor(options: OrchestrationCompilerOptions) {
    this.#options = options;
  }

  /** An .odx that holds only types gives no value and no findings. */
  async compile(path: string): Promise<Compiled<Orchestration>> {
    return (await this.#open()).compile(path);
  }

  async policiesCalledIn(path: string): Promise<{ name: string; at: Place }[]> {
    return (await this.#open()).policiesCalledIn(path);
  }

  /** For an orchestration in TypeScript, to reach what an .odx can. */
  async bridge(from: string): Promise<Bridge> {
    const { Bridge } = await import("./xlang/bridge.ts");
    return new Bridge((await this.#open()).toolkit, from);
  }

  async converter(): Promise<OdxConverter> {
    const { OdxConverter } = await import("./conversion/converter.ts");
    return new OdxConverter((await this.#open()).toolkit);
  }

  #open(): Promise<XlangCompiler> {
    return (this.#xlang ??= import("./xlang/compile.ts").then(({ XlangCompiler }) =>
      XlangCompiler.open(this.#options),
    ));
  }
}
