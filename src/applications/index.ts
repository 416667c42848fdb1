export * from "./application.ts";
export { folderSources } from "./sources/project-sources.ts";
export { sourcesAround } from "./sources/sources-around.ts";
