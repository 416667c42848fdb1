import type { LoadPolicyOptions } from "./compile-file.ts";
import type { Policy } from "./policy.ts";

/** Reads and compiles a `.rules` file or BizTalk's export of a policy. It throws a `WaybillError` if that cannot run. */
export async function loadPolicy(file: string, options: LoadPolicyOptions = {}): Promise<Policy> {
  const { compileFile } = await import("./compile-file.ts");
  return compileFile(file, options);
}
