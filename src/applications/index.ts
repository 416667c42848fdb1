export * from "./application.ts";
