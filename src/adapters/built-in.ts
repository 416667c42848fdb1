import type { Adapter } from "./definition.ts";
import { fileAdapter } from "./file/file-adapter.ts";

export const builtInAdapters: readonly Adapter[] = [fileAdapter];
