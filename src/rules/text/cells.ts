// The cells of a decision table, as spreadsheets save them and people type them.
import { Decimal } from "../../dotnet/index.ts";
import { isNumeric, parserOf } from "../compile/values.ts";
import { type Refusal, refusal } from "../faults.ts";
import {
  among,
  between,
  compare,
  constant,
  type Comparison,
  type Constant,
  type Expression,
  type Field,
} from "../model.ts";
import { numberOf } from "./expression-parser.ts";

export const operatorForm = "<=|>=|<>|!=|==|=|<|>|≤|≥|≠";
const leadingOperator = new RegExp(`^(${operatorForm})\\s*(.+)$`, "s");
const otherSpellings: Readonly<Record<string, Comparison>> = { "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=" };

const longestNumber = 100;
const numberForm = /^([+−-]?)\s*(\d[\d.,\s'’]*?)(?:e([+-]?\d\d?))?\s*(%?)$/i;
/** What a spreadsheet saves for a formula that has failed, or for a column that is too narrow. */
const failureForm = /^(#(N\/A|NV|[\p{Lu}¡¿][\p{Lu}/0]+[!?]|#{2,})|Err:\d{3})$/u;
// A spreadsheet saves TRUE and FALSE in its own language.
const yesForm = /^(yes|y|x|wahr|vrai|verdadero|verdadeiro|vero|waar|sant|sann|sand|tosi|prawda)$/i;
const noForm = /^(no|n|falsch|faux|falso|onwaar|falskt|usann|falsk|epätosi|fałsz)$/i;

export function comparisonOf(written: string): Comparison {
  return otherSpellings[written] ?? (written as Comparison);
}

/** The decimal mark that a number must be using, if it can be told. `1,234` could be using either. */
export function markIn(cell: string): string | undefined {
  for (const [number] of cell.matchAll(/(?<!\d)\d+(?:[.,]\d+)+/g)) {
    const marks = number.match(/[.,]/g)!;
    const last = marks.at(-1)!;
    if (marks.length > 1) return marks[0] === last ? (last === "," ? "." : ",") : last;
    if (!/^[1-9]\d{0,2}[.,]\d{3}$/.test(number)) return last;
  }
  return undefined;
}

/** `EU, UK` is one text, as `Acme, Inc.` must be, but may have been meant as two. */
export function looksLikeList({ type }: Field, cell: string): boolean {
  return type === "string" && /[,;]/.test(cell) && !/["|]/.test(cell);
}

export class CellReader {
  readonly #mark: string | undefined;
  #currency: string | undefined;

  /** Without a decimal mark, a number that needs one is refused. */
  constructor(decimalMark: string | undefined) {
    this.#mark = decimalMark;
  }

  /** `5`, `>= 5`, `1..9` or `EU | UK`. A column may give the operator for all its cells. */
  condition(field: Field, cell: string, operator: Comparison | undefined): Expression {
    const value = (text: string): Constant => this.value(field, text.trim());
    const [, own, operand] = leadingOperator.exec(cell) ?? [];
    const comparison = own === undefined ? (operator ?? "==") : comparisonOf(own);
    const text = operand ?? cell;
    if (comparison !== "==" && comparison !== "!=") return compare(comparison, field, value(text));
    const [low, high, more] = field.type === "string" ? [] : text.split(/\.\.|…/);
    const choices = text.startsWith('"') ? [text] : text.split("|");
    const test =
      high === undefined || more ? among(field, choices.map(value)) : this.#range(field, low!.trim(), high.trim());
    return comparison === "==" ? test : { kind: "not", operand: test };
  }

  value({ type }: Field, cell: string): Constant {
    if (failureForm.test(cell))
      throw unreadable(cell, "a value", "Mend the spreadsheet's formula, or put quotes around the text.");
    if (type === "string" || type === "object")
      return constant("string", /^".*"$/s.test(cell) ? cell.slice(1, -1) : cell);
    const text = isNumeric(type)
      ? this.#number(cell)
      : type === "bool"
        ? truthOf(cell)
        : type === "DateTime"
          ? dateOf(cell)
          : cell;
    try {
      parserOf(type)(text);
    } catch {
      throw unreadable(cell, `a valid ${type}`);
    }
    return isNumeric(type) ? numberOf(text) : constant(type, text);
  }

  #range(field: Field, low: string, high: string): Expression {
    if (!low || !high) throw unreadable(`${low}..${high}`, "a range", "Give it both ends, or write >= or <=.");
    const [from, to] = [this.value(field, low), this.value(field, high)];
    const placeOf = ({ text }: Constant): number => (field.type === "DateTime" ? Date.parse(text!) : Number(text));
    if (placeOf(from) > placeOf(to)) throw unreadable(`${low}..${high}`, "a range", "Write the lower end first.");
    return between(field, from, to);
  }

  /** An amount as a currency or accounting format saves it, such as `($1,200.00)`, without that dress. */
  #amount(cell: string): string {
    const [sign] = /\p{Sc}/u.exec(cell) ?? [];
    if (sign && (this.#currency ??= sign) !== sign)
      throw unreadable(
        cell,
        `in ${this.#currency}, as the others are`,
        "Leave out the currency signs if that is meant.",
      );
    return cell
      .replace(/(?<!\d.*)\p{Sc}|\p{Sc}(?!.*\d)/u, "")
      .trim()
      .replace(/^\((.*)\)$/, "-$1")
      .trim();
  }

  #number(cell: string): string {
    if (cell.length > longestNumber) throw unreadable(`${cell.slice(0, longestNumber)}…`, "a number");
    const [, sign, digits, exponent, percent] = numberForm.exec(this.#amount(cell.normalize("NFKC"))) ?? [];
    if (digits === undefined) {
      const isRange = /\d\s*(-|–|to|and)\s*[<>=]*\s*\d/i.test(cell);
      throw unreadable(cell, "a number", isRange ? "A range is written 10..20." : "Leave out units.");
    }
    if (this.#mark === undefined && /[.,]/.test(digits))
      throw refusal(
        "ambiguous-number",
        `"${cell}" could be a fraction or thousands. After the table's name in the policy, add decimal "," or decimal ".".`,
      );
    const [whole, fraction, more] = digits.split(this.#mark ?? ".");
    const isWellGrouped =
      /^(\d+|\d{1,3}([.,\s'’]\d{3})+)$/.test(whole!) && /^\d*$/.test(fraction ?? "") && more === undefined;
    if (!isWellGrouped)
      throw unreadable(cell, `a number with "${this.#mark ?? "."}" as its decimal mark, as the others have`);
    const minus = sign === "" || sign === "+" ? "" : "-";
    const shift = Number(exponent ?? 0) - (percent ? 2 : 0);
    const value = Decimal.fromText(`${minus}${whole!.replace(/\D/g, "")}.${fraction ?? ""}e${shift}`);
    if (value) return value.toString();
    throw unreadable(cell, "a number that fits a decimal");
  }
}

function truthOf(cell: string): string {
  return yesForm.test(cell) ? "true" : noForm.test(cell) ? "false" : cell.toLowerCase();
}

function dateOf(cell: string): string {
  const two = (digits = "0"): string => digits.padStart(2, "0");
  if (/^\d\d?[/-]\d\d?[/-]\d{2,4}\b/.test(cell))
    throw refusal("ambiguous-date", `"${cell}" could have the day or the month first. Write it as year-month-day.`);
  return cell
    .replace(/^(\d\d?)\.(\d\d?)\.(\d{4})/, "$3-$2-$1")
    .replace(
      /^(\d{4})[/-](\d\d?)[/-](\d\d?)/,
      (_, year: string, month: string, day: string) => `${year}-${two(month)}-${two(day)}`,
    )
    .replace(
      / (\d\d?):(\d\d)(?::(\d\d))?$/,
      (_, hour: string, minute: string, second?: string) => `T${two(hour)}:${minute}:${two(second)}`,
    );
}

function unreadable(cell: string, what: string, hint = "Correct the cell."): Refusal {
  return refusal("bad-cell", `"${cell}" is not ${what}. ${hint}`);
}
