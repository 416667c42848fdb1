import type { Interface, Step } from "../../../applications/index.ts";
import { groupBy } from "../../../base/index.ts";
import { markup, type Markup } from "./markup.ts";
import { readinessWords, stepWords } from "./words.ts";

const card = { width: 292, head: 46, row: 17, foot: 9, padding: 13, labelWidth: 66 };
const box = { width: 104, height: 46 };
const gap = { across: 46, down: 14 };
const mostRows = 9;
/** In narrow letters. */
const room = { name: 36, detail: 32 };
const wideLetter = 1.3;

interface Shape {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** An interface from left to right. The message box stands where a filter on content, and not a name, finds the way. */
export function diagramOf({ name, steps }: Interface): Markup {
  const entersByBox = steps[0]!.kind !== "receiveLocation" && steps[0]!.kind !== "orchestration";
  const endsInBox = steps.length === 1 && steps[0]!.kind === "receiveLocation";
  const shapes = layOut(steps, entersByBox ? box.width + gap.across : 0);
  const messageBox = { ...box, x: endsInBox ? card.width + gap.across : 0, y: 0 };
  const all = entersByBox || endsInBox ? [...shapes, messageBox] : shapes;
  const width = all.reduce((most, shape) => Math.max(most, shape.x + shape.width), 0) + 2;
  const height = all.reduce((most, shape) => Math.max(most, shape.y + shape.height), 0) + 2;
  return markup`<svg role="img" aria-label="${name}" width="${width}" height="${height}" viewBox="-1 -1 ${width} ${height}">
${steps.map(({ next }, from) => next.map((to) => arrow(shapes[from]!, shapes[to]!)))}
${entersByBox && [arrow(messageBox, shapes[0]!), boxAt(messageBox)]}
${endsInBox && [arrow(shapes[0]!, messageBox), boxAt(messageBox)]}
${steps.map((step, place) => cardOf(step, shapes[place]!))}</svg>`;
}

/** Steps come in the order of a search by breadth, so the first to name a step is the nearest to the entrance. */
function layOut(steps: readonly Step[], left: number): Shape[] {
  const depths = [0];
  for (const [from, { next }] of steps.entries()) for (const to of next) depths[to] ??= depths[from]! + 1;
  const shapes: Shape[] = [];
  for (const [depth, places] of groupBy(steps.keys(), (place) => depths[place]!)) {
    let y = 0;
    for (const place of places) {
      const rows = rowsOf(steps[place]!).length;
      const height = card.head + rows * card.row + (rows > 0 ? card.foot : 0);
      shapes[place] = { x: left + depth * (card.width + gap.across), y, width: card.width, height };
      y += height + gap.down;
    }
  }
  return shapes;
}

function rowsOf({ details }: Step): Step["details"] {
  if (details.length <= mostRows) return details;
  const maps = details.filter(({ label }) => label === "Map");
  const kept = Math.max(1, mostRows - 1 - (details.length - maps.length));
  const hidden = maps.slice(kept);
  if (hidden.length < 2) return details;
  const rest = {
    label: "Map",
    text: `and ${hidden.length} more`,
    isBlocked: hidden.some(({ isBlocked }) => isBlocked),
  };
  return details.flatMap((detail) => (detail === hidden[0] ? rest : hidden.includes(detail) ? [] : detail));
}

function arrow(from: Shape, to: Shape): Markup {
  const [fromY, toY] = [from, to].map(({ y }) => y + card.head / 2) as [number, number];
  const fromX = from.x + from.width;
  // Within a column, or backwards, it comes in from the right.
  const [toX, turn] = to.x > from.x ? [to.x, -1] : [to.x + to.width, 1];
  const bend = gap.across / 2;
  const tipBase = toX + turn * 7;
  return markup`<path class="link" d="M${fromX} ${fromY}C${fromX + bend} ${fromY} ${tipBase + turn * bend} ${toY} ${tipBase} ${toY}"/><path class="tip" d="M${toX} ${toY}L${tipBase} ${toY - 4}v8z"/>`;
}

function boxAt({ x, y, width, height }: Shape): Markup {
  return markup`<g class="box" transform="translate(${x} ${y})"><rect width="${width}" height="${height}" rx="23"/><text x="${width / 2}" y="27">Message box</text></g>`;
}

function cardOf(step: Step, { x, y, width, height }: Shape): Markup {
  const { padding } = card;
  const rows = rowsOf(step).map(({ label, text, isBlocked }, row) => {
    const baseline = card.head + row * card.row + 11;
    return markup`<text class="label" x="${padding}" y="${baseline}">${label}</text><text class="${isBlocked ? "fault" : "value"}" x="${padding + card.labelWidth}" y="${baseline}">${fitted(text, room.detail)}</text>`;
  });
  return markup`<g class="step ${step.status}" transform="translate(${x} ${y})"><rect width="${width}" height="${height}" rx="7"/>
<text class="label" x="${padding}" y="18">${stepWords[step.kind]}</text><text class="state" x="${width - padding}" y="18">${readinessWords[step.status]}</text>
<text class="name" x="${padding}" y="36">${fitted(step.name, room.name)}</text>${rows}</g>`;
}

/** Names differ at their ends, so the middle goes. The whole shows on pointing at it. */
function fitted(text: string, most: number): Markup {
  const characters = Array.from(text);
  const width = characters.reduce((sum, character) => sum + (/[^ -@[-~]|[mw%@]/.test(character) ? wideLetter : 1), 0);
  if (width <= most) return markup`${text}`;
  const fitting = Math.floor((most * characters.length) / width) - 2;
  const start = Math.floor(fitting / 3);
  return markup`${characters.slice(0, start)}…${characters.slice(start - fitting)}<title>${text}</title>`;
}
