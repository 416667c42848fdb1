import type { Adapter } from "./definition.ts";
import { fileAdapter } from "./file/file-adapter.ts";
import { httpAdapter } from "./http/http-adapter.ts";

export const builtInAdapters: readonly Adapter[] = [fileAdapter, httpAdapter];
