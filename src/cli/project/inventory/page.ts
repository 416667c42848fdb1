import type { Artifact, Blocker, Interface, Inventory, Readiness, Status } from "../../../applications/index.ts";
import { blocks, counted, describePlace } from "../../../base/index.ts";
import { diagramOf } from "./diagram.ts";
import { markup, type Content, type Markup } from "./markup.ts";
import { styles } from "./styles.ts";
import { countOf, countsByKind, readinessWords, statuses, statusWords } from "./words.ts";

const meanings: Readonly<Record<Readiness, string>> = {
  runs: "Compiled, with every symbol found.",
  "needs-change": "Needs a folder, a secret or a binding. No code.",
  blocked: "Needs code, another adapter or a repair.",
};
const readinesses = Object.keys(meanings) as Readiness[];
const blockersInView = 12;
const interfacesInView = 6;
const blockersInLead = 3;

/** One file with no script, which loads nothing. */
export function pageOf(inventory: Inventory, date: Date): string {
  const { name, interfaces, artifacts, blockers } = inventory;
  const ranks = new Map(blockers.map(({ title }, place) => [title, place + 1]));
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${name}: migration inventory</title><style>${styles}</style></head><body>
<span class="note">Waybill migration inventory, ${date.toLocaleDateString("en-GB", { dateStyle: "long" })}</span>
<h1>${name}</h1>
<p class="lead">${leadOf(inventory)}</p>
${interfaces.length > 0 && tilesOf(interfaces)}
${blockers.length > 0 && blockersOf(inventory)}
${
  interfaces.length > 0 &&
  markup`<h2>Interfaces</h2><p class="note">Each is a receive location with all that its messages are sent to. A port or
orchestration that subscribes by content is an interface of its own.</p>
${interfaces.map((each, place) => interfaceOf(each, ranks, place < interfacesInView))}`
}
${artifactsOf(artifacts)}
</body></html>
`.toString();
}

function leadOf({ interfaces, artifacts, blockers }: Inventory): string {
  const files = `${countOf(artifacts, "runs")} of ${counted(artifacts.length, "source file runs", "source files run")} unchanged.`;
  if (interfaces.length === 0) return `No binding file or orchestration defines an interface. ${files}`;
  const free = interfaces.length - countOf(interfaces, "blocked");
  const first = blockers.filter((blocker) => blocker.blocks > 0).slice(0, blockersInLead);
  const gain = first.at(-1)?.freesWithThoseAbove;
  const plan = gain
    ? ` Removing the first ${first.length === 1 ? "blocker" : `${first.length} blockers`} would bring that to ${counted(free + gain, "interface")}.`
    : "";
  return `${free} of ${counted(interfaces.length, "interface")} can move with no new code.${plan} ${files}`;
}

function barOf(shares: readonly (readonly [string, number])[]): Markup {
  return markup`<div class="bar">${shares.map(([tone, count]) => count > 0 && markup`<i class="${tone}" style="flex:${count}"></i>`)}</div>`;
}

function tilesOf(interfaces: readonly Interface[]): Markup {
  const counts = readinesses.map((status) => [status, countOf(interfaces, status)] as const);
  const tiles = counts.map(
    ([status, count]) =>
      markup`<div class="${status}"><b>${count}</b>${readinessWords[status]}<small>${meanings[status]}</small></div>`,
  );
  return markup`<section class="tiles">${tiles}</section>${barOf(counts)}`;
}

/** What a message has between backticks is code. */
function prose(message: string): Content {
  return message.split(/`([^`]*)`/).map((piece, place) => (place % 2 ? markup`<code>${piece}</code>` : piece));
}

function badgeOf(status: Status): Markup {
  return markup`<span class="badge ${status}">${statusWords[status]}</span>`;
}

function blockersOf({ blockers, interfaces }: Inventory): Markup {
  const free = interfaces.length - countOf(interfaces, "blocked");
  const rowOf = (blocker: Blocker, rank: number): Markup => {
    const freed = free + blocker.freesWithThoseAbove;
    return markup`<tr id="blocker-${rank}"><td class="count note">${rank}</td>
<td><b>${prose(blocker.title)}</b><small>${prose(blocker.message)}</small><small>${describePlace({ file: blocker.path, line: blocker.line })}</small></td>
<td>${badgeOf(blocker.status as Status)}</td><td class="count">${blocker.blocks}</td><td class="count"><b>${blocker.frees}</b></td><td class="count">${blocker.artifacts}</td>
<td class="count">${
      interfaces.length > 0 && [
        `${freed} of ${interfaces.length}`,
        barOf([
          ["runs", freed],
          ["", interfaces.length - freed],
        ]),
      ]
    }</td></tr>`;
  };
  const tableOf = (rows: readonly Markup[]): Markup => markup`<table><tr><th></th><th>Blocker</th><th>Kind</th>
<th class="count">Blocks</th><th class="count">Frees</th><th class="count">Files</th><th class="count">Then ready</th></tr>${rows}</table>`;
  const rows = blockers.map((blocker, place) => rowOf(blocker, place + 1));
  const rest = rows.slice(blockersInView);
  return markup`<h2>What is left to do</h2>
<p class="note">In the order that frees interfaces soonest. <b>Blocks</b> counts the interfaces that a blocker stops, and <b>frees</b>
those that nothing else stops. <b>Then ready</b> is the total once it and those above it are gone. Removing one may uncover another.</p>
${tableOf(rows.slice(0, blockersInView))}
${rest.length > 0 && markup`<details><summary>${counted(rest.length, "more blocker")}</summary>${tableOf(rest)}</details>`}`;
}

function listOf(title: string, items: readonly Content[]): Content {
  return items.length > 0 && markup`<h3>${title}</h3><ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

function interfaceOf(each: Interface, ranks: ReadonlyMap<string, number>, isOpen: boolean): Markup {
  const { name, status, steps, blockers } = each;
  const linkTo = (title: string): Markup => markup`<a href="#blocker-${ranks.get(title)}">${prose(title)}</a>`;
  const facts = [counted(steps.length, "step"), ...(blockers.length > 0 ? [counted(blockers.length, "blocker")] : [])];
  return markup`<details ${isOpen && "open"}><summary><span class="badge ${status}">${readinessWords[status]}</span><b>${name}</b><span class="note">${facts.join(", ")}</span></summary>
<div><small>${describePlace({ file: steps[0]!.path, line: steps[0]!.line })}</small><figure>${diagramOf(each)}</figure>
${listOf("Blocked by", blockers.map(linkTo))}
${listOf("To change", steps.flatMap(({ changes }) => changes).map(prose))}</div></details>`;
}

function artifactsOf(artifacts: readonly Artifact[]): Markup {
  const rows = countsByKind(artifacts).map(
    ([
      kind,
      counts,
    ]) => markup`<tr><td>${kind}</td>${counts.map((count) => markup`<td class="count">${count || "–"}</td>`)}
<td style="width:34%">${barOf(statuses.map((status, place) => [status, counts[place]!]))}</td></tr>`,
  );
  const failing = artifacts
    .filter(({ status }) => status !== "runs")
    .map(({ path, status, findings }) => {
      const faults = findings
        .filter(blocks)
        .map(({ line, message }) => markup`<li>${line !== undefined && `Line ${line}: `}${prose(message)}</li>`);
      return markup`<details><summary>${badgeOf(status)}${path === "." ? "The folder as a whole" : path}</summary><div><ul>${faults}</ul></div></details>`;
    });
  return markup`<h2>Source files</h2><table><tr><th>Kind</th>${statuses.map((status) => markup`<th class="count">${badgeOf(status)}</th>`)}<th></th></tr>${rows}</table>
${failing.length > 0 && markup`<h3>Those that do not run</h3>${failing}`}`;
}
