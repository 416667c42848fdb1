import { isAlias, isMap, isSeq, LineCounter, parseDocument, type ParsedNode, type YAMLError } from "yaml";
import { withinStack, type Compiled, type Finding, type Place } from "../../base/index.ts";
import { entriesOf, type Scalar, type Setting } from "./setting.ts";

const mostValues = 2_000_000;
const deepestNesting = 100;
const tooDeep = `Values nest more than ${deepestNesting} deep. Check the indentation and the brackets.`;

const hints: Readonly<Partial<Record<YAMLError["code"], string>>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Put a Windows path in single quotes.",
  BLOCK_AS_IMPLICIT_KEY: "Check the indentation, and put quotes around a value that holds `: `.",
  BAD_SCALAR_START: "Put the value in quotes.",
  MULTIPLE_DOCS: "Remove the `---` line.",
};

export function readYaml(saved: string, file: string): Compiled<Setting> {
  // YAML ends a line at a lone CR, but the library does not.
  const text = saved.replace(/\r(?!\n)/g, "\n");
  const lines = new LineCounter();
  // The library's own search for repeated keys takes quadratic time.
  const document = withinStack("The YAML", { file }, () =>
    parseDocument(text, { lineCounter: lines, prettyErrors: false, uniqueKeys: false }),
  );
  const placeAt = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const findings: Finding[] = [];
  const refuse = (message: string, place: Place): void => {
    findings.push({ code: "settings.syntax", kind: "invalid", message, ...place });
  };

  // What follows the first syntax error is mostly its echo.
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (error !== undefined) {
    const noBreakSpace = text.search(/\u00a0(?<=(?:^ *|:).)/m);
    if (noBreakSpace < 0) refuse(describeSyntaxError(error), placeAt(error.pos[0]));
    else refuse("This is a no-break space, as pasted from a web page. Type a plain space.", placeAt(noBreakSpace));
    return { value: undefined, findings };
  }

  const anchors = new Map<string, { setting: Setting; size: number }>();
  const depths = new Map<Setting["value"], number>();
  let size = 0;

  function convert(node: ParsedNode | null, around: Place): Setting {
    if (node === null) return { value: null, place: around };
    const place = placeAt(node.range[0]);
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (anchor === undefined)
        refuse("In YAML, * refers to an earlier &anchor. Put a mask or other text in quotes.", place);
      size += anchor?.size ?? 0;
      return anchor?.setting ?? { value: null, place };
    }
    const before = size++;
    const value = isMap(node)
      ? convertPairs(node.items, place)
      : isSeq(node)
        ? node.items.map((item) => convert(item, place))
        : (node.value as Scalar);
    if (typeof value === "object" && value !== null && depthOf(value) === deepestNesting + 1) refuse(tooDeep, place);
    const setting = { value, place };
    if (node.anchor !== undefined) anchors.set(node.anchor, { setting, size: size - before });
    return setting;
  }

  /** Through aliases too. */
  function depthOf(collection: Map<string, Setting> | Setting[]): number {
    const inner = [...collection.values()].reduce((most, { value }) => Math.max(most, depths.get(value) ?? 0), 0);
    depths.set(collection, inner + 1);
    return inner + 1;
  }

  function convertPairs(
    pairs: readonly { key: ParsedNode; value: ParsedNode | null }[],
    place: Place,
  ): Map<string, Setting> {
    const entries = new Map<string, Setting>();
    const merged: Setting[] = [];
    for (const pair of pairs) {
      const keyPlace = placeAt(pair.key.range[0]);
      const key = "source" in pair.key && !isAlias(pair.key) ? pair.key.source : undefined;
      const child = convert(pair.value, place);
      if (key === undefined) refuse("A key must be plain text. Put quotes around a value that holds `{`.", keyPlace);
      else if (key === "<<") merged.push(...(Array.isArray(child.value) ? (child.value as Setting[]) : [child]));
      else if (entries.has(key))
        refuse(`"${key}" is already given on line ${entries.get(key)?.keyPlace?.line}.`, keyPlace);
      else entries.set(key, { ...child, keyPlace });
    }
    for (const [key, child] of merged.flatMap((other) => [...entriesOf(other)]))
      if (!entries.has(key)) entries.set(key, child);
    return entries;
  }

  const start = { file, line: 1, column: 1 };
  const root = convert(document.contents, start);
  if (size > mostValues) refuse(`Its aliases expand to more than ${mostValues} values.`, start);
  if (root.value !== null && !(root.value instanceof Map))
    refuse("The file must hold keys and values, such as `name: orders`.", root.place);
  return { value: findings.length > 0 ? undefined : { value: entriesOf(root), place: start }, findings };
}

/** The library's message without any text that it quotes after a colon, which may be a secret. */
function describeSyntaxError({ message, code }: YAMLError): string {
  if (code === "RESOURCE_EXHAUSTION") return tooDeep;
  const hint = hints[code] ?? "Check the indentation, and put quotes around a value with special characters.";
  return `${message.replace(/(: |; |(?<=escape sequence) ).*$/s, "")}. ${hint}`;
}
