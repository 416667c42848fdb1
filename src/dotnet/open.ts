import type { DotNet, DotNetOptions } from "./dotnet.ts";

/** Loads the parser, the compiler and the library, so call it only when there is C# to run. */
export async function openDotNet(options: DotNetOptions = {}): Promise<DotNet> {
  const parsing = import("./syntax/parser.ts").then(({ loadParser }) => loadParser());
  const [parse, { DotNet }] = await Promise.all([parsing, import("./dotnet.ts")]);
  return new DotNet(parse, options);
}
