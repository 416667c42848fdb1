import { WaybillError } from "../base/index.ts";

/** What a comparison leaves out. */
export interface RuleOptions {
  /** Paths, such as `/Order/@id`, `//Created` or `/Order/Header/*`. */
  readonly ignore?: readonly string[];
  /** Regular expressions, for parts of values. */
  readonly mask?: readonly string[];
  readonly ignoreIds?: boolean;
  readonly ignoreTimes?: boolean;
  /** Files that say the same must also have the same bytes. */
  readonly exact?: boolean;
}

export const guid = /[\da-f]{8}-(?:[\da-f]{4}-){3}[\da-f]{12}|\b[\da-f]{32}\b/gi;
export const timestamp =
  /(?:\d{4}-\d\d-\d\d[T ]|\d\d?\/\d\d?\/\d{4} |\b)\d\d?:\d\d:\d\d(?:\.\d+)?(?: [AP]M|Z|[+-]\d\d:\d\d)?/g;

export class Rules {
  readonly #paths: readonly RegExp[];
  readonly #masks: readonly RegExp[];

  constructor({ ignore = [], mask = [], ignoreIds, ignoreTimes }: RuleOptions) {
    this.#paths = ignore.map(pathPattern);
    this.#masks = [...mask.map(maskPattern), ...(ignoreIds ? [guid] : []), ...(ignoreTimes ? [timestamp] : [])];
  }

  ignores(path: string): boolean {
    return this.#paths.some((pattern) => pattern.test(path));
  }

  masked(value: string): string {
    return this.#masks.reduce((text, pattern) => text.replace(pattern, "*"), value);
  }
}

/** Positions and prefixes are dropped, so a path can be pasted from a report or a document. */
function pathPattern(written: string): RegExp {
  const path = written.replace(/\[\d+\]|(?<=^|[/@])[\w.-]+:/g, "");
  const pattern = (path.startsWith("/") ? path : `//${path}`)
    .replace(/[.+?^${}()|[\]\\]/g, "\\$&")
    .replaceAll("*", "[^/]*")
    .replaceAll("//", "(?:/.*)?/");
  return new RegExp(`^${pattern}$`);
}

/** Throws if it is none. */
export function maskPattern(written: string): RegExp {
  try {
    return new RegExp(written, "g");
  } catch (cause) {
    const message = `--mask ${written} is not a regular expression.`;
    throw new WaybillError("usage.bad-mask", { message, hint: "Write it as in JavaScript.", blame: "usage", cause });
  }
}
