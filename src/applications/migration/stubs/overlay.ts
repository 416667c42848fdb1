import { Document, isMap, Pair, Scalar, YAMLMap } from "yaml";
import type { Adapter } from "../../../adapters/index.ts";
import type { Assembly } from "../../assemble.ts";
import { writtenParts } from "../../outline.ts";
import { isMarkedSecret, looksSecret, type Path } from "../../secrets/secret-settings.ts";
import { isSettingsFile } from "../../settings/files.ts";
import { childOf, leavesOf, textOf, type Setting } from "../../settings/setting.ts";
import { secretNameOf, secretReference, type Variables } from "../../settings/variables.ts";
import { reasonOf } from "../blockers.ts";
import { addressKeys, discreet, discreetAddress } from "../discretion.ts";
import { findingsOfPart, isChange } from "../parts.ts";
import { isQueueOfWindows } from "./adapters.ts";
import { remark } from "./stub.ts";

const windowsPath = /(^|[\s=>"';])([A-Za-z]:[\\/]|\\\\[\w.$-]+\\)/;
// A route is the same on any server, and an adapter that is missing has no settings yet.
const keysToReplace = addressKeys.filter((key) => key !== "route" && key !== "address");

/** An overlay with a variable for each Windows path, address and secret. Until one is set, `check --env` reports it. */
export class Overlay {
  readonly #document = new Document(new YAMLMap());
  readonly #names = new Set<string>();
  readonly #adapters: readonly Adapter[];
  readonly #variables: Variables;

  constructor(assembly: Assembly, adapters: readonly Adapter[], variables: Variables) {
    this.#adapters = adapters;
    this.#variables = variables;
    const { settings } = assembly.review!;
    for (const [{ kind, name, port }, setting] of writtenParts(settings)) {
      const path = port === undefined ? [`${kind}s`, name] : ["receivePorts", port, "locations", name];
      this.#listState(path, childOf(setting, "state"));
      if (kind !== "receiveLocation" && kind !== "sendPort") continue;
      this.#listTransport(path, name, setting);
      for (const finding of findingsOfPart(assembly, kind, name).filter(isChange)) {
        const { key } = finding;
        if (key === undefined || this.#document.hasIn([...path, key])) continue;
        this.#note(path, `${key}: ${discreet(reasonOf(finding), variables)}`);
      }
    }
    for (const key of ["settings", "sso", "databases"]) {
      const setting = childOf(settings, key);
      for (const [path, leaf] of setting ? leavesOf(setting, [key]) : [])
        this.#listValue(
          path,
          path.slice(1),
          leaf,
          /:\/\/|(data source|server)\s*=/i.test(String(leaf.value as string)),
        );
    }
  }

  get isEmpty(): boolean {
    return (this.#document.contents as YAMLMap).items.length === 0;
  }

  textFor(env: string): string {
    this.#document.commentBefore = ` What differs in the environment "${remark(env)}". Write each value in, or set its environment variable.
 \`waybill secrets set\` supplies the secrets, and \`waybill check --env ${remark(env)}\` lists what is still missing.`;
    return this.#document.toString({ lineWidth: 0 });
  }

  /** It is left to the user, as a port may have been off on purpose. */
  #listState(path: Path, state: Setting | undefined): void {
    if ((state?.value === "unenlisted" || state?.value === "stopped") && !isSettingsFile(state.place.file ?? ""))
      this.#note(path, `state: started, if it should run. It was exported ${state.value}.`);
  }

  #listTransport(path: Path, name: string, transport: Setting): void {
    const adapter = textOf(transport, "adapter") ?? "";
    if (isQueueOfWindows(adapter)) {
      const address = textOf(transport, "address") ?? "";
      this.#set([...path, "adapter"], "amqp", `was ${adapter} ${discreet(address, this.#variables)}`);
      this.#set([...path, "url"], "${BROKER_URL}");
      this.#set(
        [...path, "queue"],
        (address.split(/[\\/]/).at(-1) || name).toLowerCase().replaceAll("${", () => "$${"),
      );
    }
    for (const [keys, leaf] of leavesOf(transport)) {
      const [key = ""] = keys;
      if (key === "backup" || key === "filter" || key === "address") continue;
      if (!key.endsWith("Data"))
        this.#listValue([...path, ...keys], [name, ...keys], leaf, keys.length === 1 && keysToReplace.includes(key));
      else if (windowsPath.test(String(leaf.value as string)))
        this.#note(path, `${key} has a Windows path. Replace it under ${key.replace(/Data$/, "Settings")}.`);
    }
    const backup = childOf(transport, "backup");
    if (backup) this.#listTransport([...path, "backup"], `${name} backup`, backup);
  }

  #listValue(path: Path, words: Path, { value, findings }: Setting, isAddress: boolean): void {
    // An overlay cannot replace one item of a list.
    if (typeof value !== "string" || value === "" || path.slice(4).some((key) => /^\d+$/.test(key))) return;
    const isSecret = isMarkedSecret(path, this.#adapters) || looksSecret(path, value);
    if (isSecret || value.startsWith("${secret:")) this.#set(path, secretReference(secretNameOf(path)));
    else if (isAddress || windowsPath.test(value) || findings?.some(isChange))
      this.#set(path, `\${${this.#variableFor(words)}}`, `was ${discreetAddress(value, this.#variables)}`);
  }

  #variableFor(words: Path): string {
    const stem = words
      .join("_")
      .replace(/([a-z])([A-Z])/g, "$1_$2")
      .replace(/\W+/g, "_")
      .replace(/^(?=\d)/, "_")
      .toUpperCase();
    let name = stem;
    for (let count = 2; this.#names.has(name); count++) name = `${stem}_${count}`;
    this.#names.add(name);
    return name;
  }

  #mappingAt(path: Path): YAMLMap {
    return path.reduce((parent: YAMLMap, key) => {
      const child = parent.get(key);
      if (isMap(child)) return child;
      const made = new YAMLMap();
      parent.items.push(new Pair(new Scalar(key), made));
      return made;
    }, this.#document.contents as YAMLMap);
  }

  #set(path: Path, value: string | boolean, comment?: string): void {
    const scalar = new Scalar(value);
    if (comment) scalar.comment = ` ${remark(comment)}`;
    this.#mappingAt(path.slice(0, -1)).set(path.at(-1), scalar);
  }

  #note(path: Path, text: string): void {
    const mapping = this.#mappingAt(path);
    mapping.commentBefore = [mapping.commentBefore ?? [], ` To add here, ${remark(text)}`].flat().join("\n");
  }
}
