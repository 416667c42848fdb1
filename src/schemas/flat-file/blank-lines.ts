import { delimitersWithin, isLineEnd, membersOf, type FlatFile, type FlatNode, type FlatRecord } from "./layout.ts";

/** A record and those around it, from the inside out. */
export interface Lineage {
  readonly record: FlatRecord;
  readonly parent: Lineage | undefined;
}

/** Whether an empty line can be the node, or the first line of it. */
export function canStartBlank(node: FlatNode): boolean {
  if (node.kind === "field") return true;
  if (node.kind === "choice") return node.children.some(canStartBlank);
  const required = node.children.findIndex((child) => child.minOccurs > 0);
  const leaders = required < 0 ? node.children : node.children.slice(0, required + 1);
  if (node.kind !== "record") return leaders.some(canStartBlank);
  if (node.tag !== "" || (node.positional && leaders.length > 0)) return false;
  if (node.delimiter === "" || /^[\r\n]/.test(node.delimiter)) {
    return leaders.length === 0 || (node.order === "prefix" && node.delimiter !== "") || leaders.some(canStartBlank);
  }
  // A record of several columns is not blank, even if every one of them is optional.
  return node.order === "infix" && membersOf(node).length < 2 && leaders.every(canStartBlank);
}

/** What a line among those of a record may hold, and still be blank. */
export function fillersWithin(record: FlatRecord, file: FlatFile): string[] {
  if (file.skipsEmptyRows) return [" ", ...delimitersWithin(record).filter((text) => !/[\r\n]/.test(text))];
  return spacesAreData(record) ? [] : [" "];
}

/** Whether a line of spaces can be an instance of the record, or of one inside it. */
function spacesAreData(record: FlatRecord): boolean {
  if (record.tag === "" && (record.positional || record.delimiter.startsWith(" "))) return true;
  return membersOf(record).some((member) => member.kind === "record" && spacesAreData(member));
}

/** Whether empty lines before a record can be passed over, because the schema gives them no meaning there. */
export function blankLinesMeanNothing(record: FlatRecord, parent: Lineage): boolean {
  const byLine: FlatRecord[] = [];
  for (let around: Lineage | undefined = parent; around; around = around.parent) {
    if (/[\r\n]/.test(around.record.delimiter)) byLine.push(around.record);
  }
  const inLines = byLine[0] === parent.record && byLine.every(({ delimiter }) => isLineEnd(delimiter));
  if (!inLines || (byLine.length > 1 && byLine.some(({ order }) => order !== "infix"))) return false;
  const siblings = membersOf(parent.record);
  return !siblings.slice(siblings.indexOf(record)).some(canStartBlank);
}
