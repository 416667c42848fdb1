import { z } from "zod";
import { blocks, type Compiled, type Finding } from "../../base/index.ts";
import { childOf, findingsIn, placeOf, plainOf, type Setting } from "./setting.ts";
import { suggestion } from "./suggest.ts";
import { missingSecretCode } from "./variables.ts";

type Issue = z.core.$ZodIssue;

export interface Subject {
  /** What the settings belong to, such as `Send port "Billing"`. */
  readonly title: string;
  /** Keys that another schema takes from the same mapping, to be offered for a misspelt one. */
  readonly otherKeys?: readonly string[];
}

const expectations: Readonly<Record<string, string>> = {
  string: "text (put it in quotes)",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys and values",
  record: "keys and values",
};

/** Checks settings against a schema, and gives every fault with its place. No message shows a value. */
export function validate<T>(schema: z.ZodType<T>, setting: Setting, subject: Subject): Compiled<T> {
  const findings = findingsIn(setting).map((found) => ({ ...found, message: `${subject.title}: ${found.message}` }));
  const result = schema.safeParse(plainOf(setting) ?? {}, { error: describeIssue });
  if (result.success) return { value: findings.some(blocks) ? undefined : result.data, findings };
  // A setting that already has a finding, such as an unset variable, needs no second one.
  const isExcuse = (found: Finding): boolean => blocks(found) || found.code === missingSecretCode;
  const issues = result.error.issues.flatMap(narrowUnion);
  const fresh = issues.filter(({ path }) => !settingAt(setting, path)?.findings?.some(isExcuse));
  return { value: undefined, findings: [...findings, ...fresh.flatMap((issue) => report(issue, setting, subject))] };
}

function settingAt(setting: Setting, path: readonly PropertyKey[]): Setting | undefined {
  return path.reduce<Setting | undefined>(childOf, setting);
}

/** Of a union's branches, the one whose fault lies inside the value says best what is wrong. */
function narrowUnion(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const fitting = issue.errors.filter((branch) =>
    branch.every(({ code, path }) => path.length > 0 || code === "unrecognized_keys"),
  );
  if (fitting.length !== 1) return [issue];
  return fitting[0]!.flatMap((inner) => narrowUnion({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** The end of a sentence about the setting. For unknown keys it carries the known ones out of the parse. */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape as object).join(" ") : " ";
    case "invalid_type":
      return `must be ${expectations[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of ${issue.values.map(String).join(", ")}`;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "number" ? "" : " long"}`;
    default:
      return "is not in the right form";
  }
}

function report(issue: Issue, setting: Setting, { title, otherKeys = [] }: Subject): Finding[] {
  const { path } = issue;
  const key = `\`${path.join(".")}\``;
  const where = path.length === 0 ? title : `${title}: ${key}`;
  if (issue.code === "unrecognized_keys") {
    const known = [...issue.message.split(" "), ...(path.length === 0 ? otherKeys : [])].filter(Boolean);
    return issue.keys.map((unknown) => ({
      code: "settings.unknown-key",
      kind: "invalid",
      message: `${where} has no setting "${unknown}".${suggestion(unknown, known)}`,
      symbol: unknown,
      ...(settingAt(setting, [...path, unknown])?.keyPlace ?? placeOf(setting, ...path, unknown)),
    }));
  }
  const place = placeOf(setting, ...path);
  if (path.length > 0 && (settingAt(setting, path)?.value ?? null) === null)
    return [{ code: "settings.missing", kind: "invalid", message: `${title} needs ${key}.`, ...place }];
  const message = /^[a-z]/.test(issue.message) ? `${where} ${issue.message}.` : `${where} is wrong. ${issue.message}`;
  return [{ code: "settings.wrong-value", kind: "invalid", message, ...place }];
}
