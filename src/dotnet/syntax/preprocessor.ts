const directivePattern =
  /^\s*#\s*(if|elif|else|endif|define|undef|region|endregion|pragma|line|warning|error|nullable)\b(.*)/;
// Directives do not count inside these.
const literalOrComment = /\/\/.*|\/\*[^]*?\*\/|@\$?"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^[ \t]*#.*/gm;

/** Blanks directives, and the lines that `#if` leaves out of a release build. Line numbers stay as they were. */
export function preprocess(text: string): string {
  if (!/^[ \t]*#/m.test(text)) return text;
  const bare = text.replace(literalOrComment, (found) => (/^\s*#/.test(found) ? found : found.replace(/.+/g, "")));
  const lines = text.split("\n");
  const symbols = new Set(["TRACE", "true"]);
  const open: { isActive: boolean; isTaken: boolean }[] = [];
  bare.split("\n").forEach((line, index) => {
    const [, directive, rest = ""] = directivePattern.exec(line) ?? [];
    const operand = rest.replace(/\/\/.*/, "").trim();
    const isActive = open.every((branch) => branch.isActive);
    if (directive || !isActive) lines[index] = "";
    if (directive === "if") open.push({ isActive: false, isTaken: false });
    const branch = open.at(-1);
    if (branch && (directive === "if" || directive === "elif" || directive === "else")) {
      branch.isActive = !branch.isTaken && (directive === "else" || holds(operand, symbols));
      branch.isTaken ||= branch.isActive;
    } else if (directive === "endif") open.pop();
    else if (directive === "define" && isActive) symbols.add(operand);
    else if (directive === "undef" && isActive) symbols.delete(operand);
  });
  return lines.join("\n");
}

// In order of precedence. Each rewrites the first place where it fits.
const reductions: readonly [RegExp, (left: string, right: string) => boolean][] = [
  [/\(([01])\)/, (value) => value === "1"],
  [/!([01])/, (value) => value === "0"],
  [/([01])==([01])/, (left, right) => left === right],
  [/([01])!=([01])/, (left, right) => left !== right],
  [/([01])&&([01])/, (left, right) => left === "1" && right === "1"],
  [/(?<![&=!])([01])\|\|([01])(?![&=!])/, (left, right) => left === "1" || right === "1"],
];

function holds(condition: string, symbols: ReadonlySet<string>): boolean {
  let text = condition.replace(/\w+/g, (name) => (symbols.has(name) ? "1" : "0")).replace(/\s/g, "");
  for (;;) {
    const reduction = reductions.find(([pattern]) => pattern.test(text));
    if (!reduction) return text === "1";
    text = text.replace(reduction[0], (_, left: string, right: string) => (reduction[1](left, right) ? "1" : "0"));
  }
}
