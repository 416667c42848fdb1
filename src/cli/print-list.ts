import { columns, print } from "./terminal.ts";

export interface ListFormat {
  readonly json?: boolean;
}

interface Table<Item> {
  readonly headings: readonly string[];
  readonly cells: (item: Item) => readonly string[];
  /** Said on stderr. */
  readonly ifEmpty: string;
}

/** Prints a table or a JSON array a page at a time, so that a million rows cost no more memory than a few. */
export async function printList<Item>(
  pages: AsyncIterable<readonly Item[]> | Iterable<readonly Item[]>,
  { json }: ListFormat,
  { headings, cells, ifEmpty }: Table<Item>,
): Promise<void> {
  let isFirst = true;
  for await (const page of pages) {
    if (page.length === 0) continue;
    if (json) await print((isFirst ? "[\n" : ",\n") + page.map((item) => JSON.stringify(item)).join(",\n"));
    else await print(columns([...(isFirst ? [headings] : []), ...page.map(cells)]));
    isFirst = false;
  }
  if (json) await print(isFirst ? "[]\n" : "\n]\n");
  else if (isFirst) console.error(ifEmpty);
}
