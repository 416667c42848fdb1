import type { Random } from "../simulation/random.ts";

export interface Dice {
  readonly random: Random;
  /** How many characters nesting or repetition may add. */
  readonly growth: number;
}

type Mutation = (text: string, dice: Dice) => string;

/** What breaks out of a string or comment in generated code, is inherited by every object, or overflows a number. */
const awkward = [
  ["", " ", "\n", "\u2028", '"', "'", "`", "\\", "${x}", "*/", "//", "$&", "é", "😀", "\ud800", "\0"],
  ["__proto__", "constructor", "toString", "arguments", "eval", "await", "null", "unbounded"],
  ["0", "-1", "1.5", "1e999", "65536", "999999999", "4294967296", "9".repeat(30)],
  "()[]{}<>&|*?:;,.=#@$%/-".split(""),
].flat();

const tokensOf = (text: string) => text.match(/\w+|\s+|[^]/g) ?? [""];
const escaped = (text: string) => text.replace(/[<&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
const entities = { lt: "<", gt: ">", amp: "&", quot: '"' };
const unescaped = (text: string) => text.replace(/&(lt|gt|amp|quot);/g, (_, name) => entities[name]);
const spliced = (text: string, start: number, end: number, added: string) =>
  text.slice(0, start) + added + text.slice(end);

/** Up to the growth allowed, and as often tens of times as thousands: what doubles at each level shows early. */
function timesFor(piece: string, { random, growth }: Dice) {
  const most = Math.ceil(growth / (piece.length + 1));
  return Math.min(most, random.pick([2, 40, 190, 900, most, most]));
}

/** Copies, in half of the cases with one of their words numbered, so that they declare different things. */
function repeated(piece: string, dice: Dice) {
  const words = [...piece.matchAll(/(?<=name=")\w+|(?<=ID=")\w+/gi), ...piece.matchAll(/(?<![\w<:/])\w+(?![\w=:])/g)];
  const word = dice.random.chance(0.5) ? dice.random.pick([words[0], dice.random.pick(words)]) : undefined;
  const end = word ? word.index + word[0].length : 0;
  return Array.from({ length: timesFor(piece, dice) }, (_, index) =>
    word && index > 0 ? spliced(piece, end, end, String(index)) : piece,
  ).join("");
}

function nested(before: string, inside: string, after: string, dice: Dice) {
  const times = timesFor(before + after, dice);
  return before.repeat(times) + inside + after.repeat(times);
}

/** Replaces a run of up to `longest` pieces. */
function editing(
  split: (text: string) => string[],
  longest: number,
  edit: (run: string, all: string[], dice: Dice) => string,
) {
  return (text: string, dice: Dice) => {
    const pieces = split(text);
    const at = dice.random.between(0, pieces.length - 1);
    const end = at + dice.random.between(1, longest);
    return (
      pieces.slice(0, at).join("") + edit(pieces.slice(at, end).join(""), pieces, dice) + pieces.slice(end).join("")
    );
  };
}

const linesOf = (text: string) => text.split(/(?<=\n)/);

function nestBrackets(text: string, dice: Dice) {
  const open: number[] = [];
  const pairs = [...text.matchAll(/[()[\]{}]/g)].flatMap(({ 0: bracket, index }) => {
    if ("([{".includes(bracket)) return (open.push(index), []);
    return open.length > 0 ? [[open.pop()!, index] as const] : [];
  });
  if (pairs.length === 0) return nested("(", text, ")", dice);
  const [start, end] = dice.random.pick(pairs);
  const lead = dice.random
    .pick([/$/, /[\w.:-]*\s*$/, /[^;{}\n]*$/])
    .exec(text.slice(Math.max(0, start - 80), start))![0];
  const inside = nested(lead + text[start], text.slice(start + 1, end), text[end]!, dice);
  return spliced(text, start - lead.length, end + 1, inside);
}

const ofText: readonly Mutation[] = [
  editing(tokensOf, 3, () => ""),
  editing(tokensOf, 1, (_, all, { random }) => random.pick(all)),
  editing(tokensOf, 1, (run, all, { random }) => run + random.pick(all)),
  editing(tokensOf, 1, (_, __, { random }) => random.pick(awkward)),
  editing(tokensOf, 1, (run, _, { random }) => run + random.pick(awkward)),
  editing(linesOf, 2, () => ""),
  editing(linesOf, 1, (run, all, { random }) => run + random.pick(all)),
  replaceWord,
  replaceWord,
  renameEverywhere,
];

const growingText: readonly Mutation[] = [
  editing(tokensOf, 1, (run, _, dice) => repeated(run, dice)),
  editing(tokensOf, 8, (run, _, dice) => repeated(run, dice)),
  editing(linesOf, 3, (run, _, dice) => repeated(run, dice)),
  nestBrackets,
];

function replaceWord(text: string, { random }: Dice) {
  const words = [...text.matchAll(/\w+/g)];
  if (words.length === 0) return text;
  const { 0: word, index } = random.pick(words);
  return spliced(text, index, index + word.length, random.pick(words)[0]);
}

/** A name that is changed wherever it stands still resolves, and so reaches the code generator. */
function renameEverywhere(text: string, { random }: Dice) {
  const word = random.pick(text.match(/\w+/g) ?? ["a"]).slice(0, 100);
  const name = random.pick(["", word]) + random.pick(awkward);
  return text.replace(new RegExp(`\\b${word}\\b`, "g"), () => (isXml(text) ? escaped(name) : name));
}

interface Element {
  readonly before: string;
  readonly open: string;
  readonly content: string;
  readonly close: string;
  readonly after: string;
}

/** By a scan of the tags, so that the reader under test has no say. */
function pickElement(text: string, random: Random): Element | undefined {
  const open: RegExpExecArray[] = [];
  const pairs = [...text.matchAll(/<(\/?)[\w:.-]+(?:"[^"<]*"|[^<>"])*>/g)].flatMap((tag) => {
    if (tag[0].endsWith("/>")) return [[tag, undefined] as const];
    if (tag[1] === "") return (open.push(tag), []);
    return open.length > 0 ? [[open.pop()!, tag] as const] : [];
  });
  if (pairs.length === 0) return undefined;
  const [start, end] = random.pick(pairs);
  const inside = start.index + start[0].length;
  return {
    before: text.slice(0, start.index),
    open: start[0].replace(/\/>$/, ">"),
    content: text.slice(inside, end?.index ?? inside),
    close: `</${/[\w:.-]+/.exec(start[0])![0]}>`,
    after: text.slice(end ? end.index + end[0].length : inside),
  };
}

const whole = (element?: Element) => (element ? element.open + element.content + element.close : "");

function editingElement(edit: (element: Element, other: string, dice: Dice) => string): Mutation {
  return (text, dice) => {
    const element = pickElement(text, dice.random);
    return element ? element.before + edit(element, whole(pickElement(text, dice.random)), dice) + element.after : text;
  };
}

/** Values hold languages of their own: XPath, C#, patterns, and more XML. */
function editingValue(edit: (value: string, all: string[], dice: Dice) => string): Mutation {
  return (text, dice) => {
    const values = [...text.matchAll(/(?<==")[^"<]*(?=")|(?<=CDATA\[)[^]*?(?=\]\]>)|(?<=>)[^<>\s][^<]*(?=<)/g)];
    if (values.length === 0) return text;
    const { 0: value, index } = dice.random.pick(values);
    const all = values.map(([each]) => unescaped(each));
    const edited = text[index - 1] === "[" ? edit(value, all, dice) : escaped(edit(unescaped(value), all, dice));
    return spliced(text, index, index + value.length, edited);
  };
}

function dropAttribute(text: string, { random }: Dice) {
  const found = random.pick([...text.matchAll(/ [\w:-]+="[^"]*"/g)]);
  return found ? spliced(text, found.index, found.index + found[0].length, "") : text;
}

/** Repeats the path from an element down to one inside it, which keeps to the grammar where that is recursive. */
function nestElements(element: Element, _: string, dice: Dice) {
  const inner = dice.random.chance(0.6) ? pickElement(element.content, dice.random) : undefined;
  return inner
    ? nested(element.open + inner.before, whole(inner), inner.after + element.close, dice)
    : nested(element.open, element.content, element.close, dice);
}

const ofXml: readonly Mutation[] = [
  editingElement(() => ""),
  editingElement((_, other) => other),
  editingElement(({ content }) => content),
  editingElement(({ open, close }) => open + close),
  editingElement((element, other) => whole(element) + other),
  editingElement(({ open, content, close }, other) => open + other + content + close),
  editingValue((_, all, { random }) => random.pick(all)),
  editingValue((_, __, { random }) => random.pick(awkward)),
  editingValue((value, _, dice) => mutateOnce(value, dice)),
  editingValue((value, _, dice) => mutateOnce(value, dice)),
  dropAttribute,
  renameEverywhere,
];

const growingXml: readonly Mutation[] = [
  editingElement((element, _, dice) => repeated(whole(element), dice)),
  editingElement(nestElements),
  editingValue((value, _, dice) => grow(value, dice)),
];

const isXml = (text: string) => /^\s*<[?\w]/.test(text);
const among = (xml: readonly Mutation[], other: readonly Mutation[]) => (text: string, dice: Dice) =>
  dice.random.pick(isXml(text) && dice.random.chance(0.9) ? xml : other)(text, dice);
const mutateOnce: Mutation = among(ofXml, ofText);
const grow: Mutation = among(growingXml, growingText);

function damageBytes(bytes: Buffer, random: Random) {
  const at = random.between(0, bytes.length);
  const rest = random.chance(0.3) ? [] : [bytes.subarray(at + random.between(0, 3))];
  return Buffer.concat([bytes.subarray(0, at), random.bytes(random.between(0, 3)), ...rest]);
}

/** Up to three changes of tokens, lines or elements; or one piece nested or repeated; or damage to the bytes. */
export function mutate(bytes: Buffer, dice: Dice): Buffer {
  const { random } = dice;
  if (random.chance(0.05)) return damageBytes(bytes, random);
  const encoding = bytes[0] === 0xff ? "utf16le" : "utf8";
  let text = bytes.toString(encoding).replace(/^\ufeff/, "");
  if (random.chance(0.15)) text = grow(text, dice);
  else for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) text = mutateOnce(text, dice);
  return Buffer.from(encoding === "utf8" ? text : `\ufeff${text}`, encoding);
}
