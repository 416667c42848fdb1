// Binding files as the settings of waybill.yaml.
import { builtInAdapters } from "../../adapters/index.ts";
import { blocks, type Finding } from "../../base/index.ts";
import { mask } from "../../sso/index.ts";
import { readBindings } from "../bindings/binding-file.ts";
import type { Survey } from "../check/check-folder.ts";
import { findingsIn, leavesOf, mapText, type Setting } from "../settings/setting.ts";
import { secretNameOf, secretReference, Variables } from "../settings/variables.ts";

export interface ConvertedBindings {
  readonly path: string;
  /** Undefined if the file stays. */
  readonly settings: Setting | undefined;
  /** Why it stays, or else what waybill.yaml has no place for. */
  readonly findings: readonly Finding[];
}

const offByDefault = /^(twoWay|routeFailedMessages|trackBodies|trackProperties|ordered|isolated|trusted)$/;

/** They are laid over one another, so either all convert or none does. */
export function convertBindings(survey: Survey): ConvertedBindings[] {
  const all = survey.folder.bindingFiles.map((path) => convertOne(path, survey));
  const obstacle = all.find(({ settings }) => !settings);
  if (!obstacle) return all;
  const beside = (file: string): Finding => refusal(`It is used together with ${obstacle.path}, which stays.`, file);
  return all.map((each) =>
    each.settings ? { path: each.path, settings: undefined, findings: [beside(each.path)] } : each,
  );
}

export function refusal(message: string, file: string, line?: number): Finding {
  return { code: "convert.unsupported", kind: "unsupported", message, file, line };
}

function convertOne(path: string, { folder, library, artifacts }: Survey): ConvertedBindings {
  const stays = (findings: readonly Finding[]): ConvertedBindings => ({ path, settings: undefined, findings });
  const { bytes, value, findings } = folder.workspace.bindings(path);
  if (!value) return stays(findings);
  if (folder.workspace.expanded(path, bytes) !== bytes)
    return stays([refusal("It is a master binding file, which differs from one environment to the next.", path)]);
  // In waybill.yaml a filter may name any property, so a fault in one would no longer be seen.
  const known = artifacts.filter((each) => each.path === "." || each.path === folder.shownPathOf(path));
  const fault = known
    .flatMap((each) => each.findings)
    .find(({ code, kind }) => /^(filter\.|bindings\.conflict)/.test(code) && kind !== "warning");
  if (fault) return stays([fault]);

  const translation = { adapters: library.adapters ?? builtInAdapters, variables: new Variables({}) };
  const { value: read } = readBindings(bytes!, path, translation);
  const withheld = leavesOf(read).flatMap(([, leaf]) =>
    leaf.value === null ? (leaf.findings ?? []).filter((each) => each.needsOverlay) : [],
  );
  const obstacles = [...findingsIn(read).filter(blocks), ...withheld];
  if (obstacles.length > 0) return stays(obstacles);
  const settings = mapText(read, (text, leaf, keys) =>
    text.includes(mask) ? { ...leaf, value: secretReference(secretNameOf(keys)) } : leaf,
  );
  return { path, settings, findings: findingsIn(read).filter(({ needsOverlay }) => !needsOverlay) };
}

/** As a person would write them: with short names, real numbers and flags, and nothing that only restates a default. */
export function tidied(data: unknown, key = ""): unknown {
  if (Array.isArray(data)) return data.map((item) => tidied(item, key));
  if (typeof data === "object" && data !== null) {
    const entries = Object.entries(data).map(([name, value]) => [name, tidied(value, name)] as const);
    const isIdle = ([name, value]: (typeof entries)[number]): boolean =>
      (offByDefault.test(name) && value === false) ||
      (name === "priority" && value === 5) ||
      (name === "unknownSenders" && value === "accept") ||
      (/^(\w*[pP]orts|sendPortGroups|orchestrations|parties|hosts)$/.test(name) && JSON.stringify(value) === "{}");
    return Object.fromEntries(entries.filter((entry) => !isIdle(entry)));
  }
  if (typeof data !== "string") return data;
  if (/^(pipeline|replyPipeline|maps|replyMaps)$/.test(key))
    return data
      .replace(/^(?:.*:)?Microsoft\.BizTalk\.DefaultPipelines\.(\w+).*/, "$1")
      .replace(/, *(Culture|PublicKeyToken)=\w+/g, "");
  if (/^(enabled|routeFailedMessages)$/.test(key) && /^(true|false)$/.test(data)) return data === "true";
  return /^(count|priority)$/.test(key) && /^\d{1,9}$/.test(data) ? Number(data) : data;
}
