import type { DotNet, DotNetOptions } from "./dotnet.ts";

/** Loads the compiler and the library, so call it only when there is C# to run. */
export async function openDotNet(options: DotNetOptions = {}): Promise<DotNet> {
  const { DotNet } = await import("./dotnet.ts");
  return new DotNet(options);
}
