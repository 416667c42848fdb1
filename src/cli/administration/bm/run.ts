import { didYouMean } from "../../../base/index.ts";
import { applyTrackingProfile } from "../../../operations/index.ts";
import { Flags, wrongCall } from "../../applications/btstask/flags.ts";
import { call } from "../../call.ts";
import { report } from "../../applications/deployment-actions.ts";
import { columns, print } from "../../terminal.ts";
import { upload, verbs, withoutMeaning, type Options } from "./verbs.ts";

// Scripts name the BAM database with these. Here the store is named by --store or --url.
const placeFlags = { Server: "value", Database: "value", Trace: "value" } as const;

export async function bm([word = "help", ...rest]: readonly string[], options: Options): Promise<void> {
  const name = word.toLowerCase();
  if (/^(help|[-/]\?)$/.test(name)) return help();
  const reason = Object.entries(withoutMeaning).find(([names]) => names.split(" ").includes(name))?.[1];
  if (reason) throw wrongCall(`bm ${name} has no meaning in Waybill.`, reason);
  if (!Object.hasOwn(verbs, name))
    throw wrongCall(`bm has no command ${word}.`, didYouMean(name, Object.keys(verbs)) ?? "See `waybill bm help`.");
  const verb = verbs[name]!;
  const flags = new Flags(name, { ...verb.flags, ...placeFlags }, rest);
  if (flags.text("Server") ?? flags.text("Database"))
    console.error("warning: -Server and -Database are not used. The store is that of --store or --url.");
  await verb.run(flags, options);
}

function help(): Promise<void> {
  const usageOf = (flags: Readonly<Record<string, string>>): string =>
    Object.entries(flags)
      .map(([name, kind]) => (kind === "required" ? `-${name}:` : `[-${name}:]`))
      .join(" ");
  const lines = Object.entries(verbs).map(([name, { flags }]) => [name, usageOf(flags)]);
  return print(`${columns(lines)}\nThese have no meaning here: ${Object.keys(withoutMeaning).join(" ")}\n`);
}

export async function bttdeploy(words: readonly string[], options: Options): Promise<void> {
  // A path may begin with a slash too.
  const [file, ...others] = words.filter((word) => /\.btt"?$/i.test(word));
  if (file === undefined || others.length > 0) throw wrongCall("bttdeploy takes one .btt file.");
  const kinds = { Remove: "switch", ApplicationName: "value" } as const;
  const flags = new Flags(
    "bttdeploy",
    kinds,
    words.filter((word) => word !== file),
  );
  const input = { ...(await upload(file.replaceAll("\\", "/"), flags)), remove: flags.isOn("Remove") };
  await report(await call(options, applyTrackingProfile, input), options);
}
