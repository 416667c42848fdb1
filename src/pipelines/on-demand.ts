import type { OpenDotNet } from "../dotnet/index.ts";
import type { PipelineEnvironment } from "./request.ts";

/** For an application that has C#. */
export async function loadComponentClasses(open: OpenDotNet): Promise<NonNullable<PipelineEnvironment["classes"]>> {
  const { ComponentClasses } = await import("./csharp/component-classes.ts");
  let classes: InstanceType<typeof ComponentClasses> | undefined;
  return (catalog) => (classes ??= new ComponentClasses(open, catalog));
}
