import { expect } from "vitest";
import { describeFinding } from "../../base/index.ts";
import { loadFolder } from "../load.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";

/** Loads a folder of these files, or of this waybill.yaml. Findings come as the lines that a user sees. */
export async function load(files: string | Record<string, string | Buffer>, options = {}) {
  const folder = scratchFolder(typeof files === "string" ? { "waybill.yaml": files } : files);
  const loaded = await loadFolder({ folder, environment: {}, ...options });
  return {
    ...loaded,
    folder,
    problems: loaded.problems.map(describeFinding),
    warnings: loaded.warnings.map(describeFinding),
  };
}

/** The application, which must load without a problem. */
export async function applicationOf(files: Parameters<typeof load>[0], options = {}) {
  const { application, problems } = await load(files, options);
  if (application === undefined || problems.length > 0) throw new Error(problems.join("\n"));
  return application;
}

export const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
