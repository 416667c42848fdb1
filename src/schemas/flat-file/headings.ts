/** A heading without what a person or a spreadsheet may change: its quotes, spacing and letter case. */
export function plainHeading(text: string): string {
  return text.normalize().replaceAll('"', "").replace(/\s+/g, " ").trim().toLowerCase();
}

/** The cells of a row of headings. */
export function headingsIn(row: string, delimiter: string): string[] {
  const cells: string[] = [];
  for (const piece of delimiter === "" ? [row] : row.split(delimiter)) {
    const inQuotes = /^ *"([^"]|"")*$/.test(cells.at(-1) ?? "");
    cells.push(inQuotes ? cells.pop() + delimiter + piece : piece);
  }
  return cells.map((cell) => cell.trim().replace(/^"(.*)"$/s, "$1"));
}
