// The two halves of the front end. Each loads when it is first needed, and a deployed bundle needs only the second.
import type { Compiled } from "../../base/index.ts";
import type { Orchestration } from "../orchestration.ts";
import type { Translator } from "./blueprint.ts";
import type { Surroundings } from "./runtime/kit.ts";
import type { BuiltOrchestration } from "./runtime/link.ts";

export type { Blueprints, Translator } from "./blueprint.ts";

/** For building one module. */
export async function openTranslator(): Promise<Translator> {
  const { ModuleTranslator } = await import("./compiler/translator.ts");
  return new ModuleTranslator();
}

export async function linkTypeScript(
  name: string,
  built: BuiltOrchestration,
  surroundings: Surroundings,
): Promise<Compiled<Orchestration>> {
  const [{ linkOrchestration }, { Kit }] = await Promise.all([import("./runtime/link.ts"), import("./runtime/kit.ts")]);
  return linkOrchestration(name, built, new Kit(surroundings));
}
