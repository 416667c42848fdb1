import { didYouMean } from "../../base/index.ts";

const longestList = 12;

/** A further sentence that offers the nearest name or, if none is near, a short list of them. It may be empty. */
export function suggestion(word: string, names: readonly string[]): string {
  const choices = names.length > 0 && names.length <= longestList ? `The choices are ${names.join(", ")}.` : undefined;
  const sentence = didYouMean(word, names) ?? choices;
  return sentence === undefined ? "" : ` ${sentence}`;
}
