import { didYouMean } from "../../../base/index.ts";
import type { TargetOptions } from "../../store-option.ts";
import { columns, print } from "../../terminal.ts";
import { Flags, wrongCall } from "./flags.ts";
import { passedOver, verbs } from "./verbs.ts";

const asksForHelp = /^[-/](\?|help)$/i;

export async function btstask([written, ...words]: readonly string[], target: TargetOptions): Promise<void> {
  if (written === undefined || asksForHelp.test(written))
    return print(columns(Object.entries(verbs).map(([name, { summary }]) => [name, summary])));
  const found = Object.entries(verbs).find(([name]) => name.toLowerCase() === written.toLowerCase());
  if (found === undefined) {
    const hint = didYouMean(written, Object.keys(verbs)) ?? "`waybill btstask` lists them.";
    throw wrongCall(`BTSTask has no command ${written}.`, hint);
  }
  const [name, verb] = found;
  if (words.some((word) => asksForHelp.test(word))) {
    const shown = Object.entries(verb.flags).map(([flag, kind]) =>
      kind === "required" ? `/${flag}:value` : kind === "switch" ? `[/${flag}]` : `[/${flag}:value]`,
    );
    return print(`${verb.summary}\n\n${[name, ...shown].join(" ")}\n`);
  }
  const flags = new Flags(name, verb.flags, words);
  for (const flag of Object.keys(verb.flags)) {
    const reason = passedOver[`${name} ${flag}`] ?? passedOver[flag];
    if (reason && flags.text(flag) !== undefined) console.error(`note: /${flag} has no effect: ${reason}.`);
  }
  await verb.run(flags, target);
}
