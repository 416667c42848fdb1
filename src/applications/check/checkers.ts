import type { Finding } from "../../base/index.ts";
import { parseElement } from "../../xml/index.ts";
import type { Library } from "../compile/library.ts";
import { isBpel } from "../orchestrations/bpel-processes.ts";
import { isProjectFile, kindOfFile } from "../sources/project-file.ts";

/** Compiles one file as far as running it would. It may also throw the one thing that is wrong. */
export type Checker = (path: string, library: Library) => readonly Finding[] | Promise<readonly Finding[]>;

export const checkers = {
  project: checkProject,
  schema: (path, { loader }) => loader.load(path).findings,
  pipeline: (path, { pipelines }) => pipelines.check(path),
  map: async (path, { maps }) => (await (await maps.compiler()).compile(path)).findings,
  orchestration: async (path, { orchestrations }) => (await orchestrations.compile(path)).findings,
  policy: (path, { rules }) => rules.checkFile(path),
  vocabulary: (path, { rules }) => rules.checkFile(path),
  bam: (path, { bam }) => bam.definitions(path).findings,
  "tracking-profile": (path, { bam }) => bam.profile(path).findings,
} as const satisfies Record<string, Checker>;

export function kindByName(path: string): keyof typeof checkers | undefined {
  if (isBpel(path)) return "orchestration";
  return kindOfFile(path) ?? (isProjectFile(path) ? "project" : /\.btt$/i.test(path) ? "tracking-profile" : undefined);
}

function checkProject(path: string, { sources }: Library): Finding[] {
  const root = parseElement(sources.read(path), { file: path });
  if (root.is("Project") || root.is("VisualStudioProject")) return [];
  const message = `This is not a BizTalk project: its root is ${root.local}, not Project.`;
  return [{ code: "project.not-a-project", kind: "invalid", message, ...root.place }];
}
