/** Samples, inference and TypeScript types. A server needs none of them, so they load only when asked for. */
export function loadSchemaTools(): Promise<typeof import("./tools.ts")> {
  return import("./tools.ts");
}
