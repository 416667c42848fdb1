import { blocks, describeFinding, type Finding } from "../../base/index.ts";
import type { SettingFinding } from "../settings/setting.ts";

/**
 * A setting repeats the findings of each artifact that it names. This gives a function that leaves only a reference to
 * those that are `listed`, by the path of a file that is reported by itself.
 */
export function withoutRepeats(
  listed: ReadonlyMap<string, readonly Finding[]>,
  shownPathOf: (path: string) => string,
): (findings: readonly SettingFinding[]) => Finding[] {
  const paths = new Map<string, string>();
  for (const [path, findings] of listed)
    for (const finding of findings) {
      const text = describeFinding(finding);
      if (finding.file === path || !paths.has(text)) paths.set(text, path);
    }

  return (findings) =>
    findings.flatMap(({ cause, ...finding }): Finding | Finding[] => {
      const text = cause ? describeFinding(cause) : "";
      const path = paths.get(text);
      if (!cause || path === undefined || !finding.message.includes(text)) return finding;
      if (!blocks(cause)) return [];
      const message = finding.message.replace(text, () => `See the errors under ${shownPathOf(path)}.`);
      return { ...finding, code: "check.see-artifact", message, symbol: undefined };
    });
}
