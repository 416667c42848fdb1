import type { DotNet, DotNetOptions } from "./dotnet.ts";

/** Loads the compiler and the library, so call it only when there is C# to run. */
export async function loadDotNet(): Promise<(options: DotNetOptions) => DotNet> {
  const { DotNet } = await import("./dotnet.ts");
  return (options) => new DotNet(options);
}

export async function openDotNet(options: DotNetOptions = {}): Promise<DotNet> {
  return (await loadDotNet())(options);
}

/** Opens the application's C# with these types added, and with statics of its own. */
export type OpenDotNet = (options: Pick<DotNetOptions, "types" | "log">) => DotNet;
