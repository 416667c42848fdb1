import { basename } from "node:path";
import {
  type InputOf,
  listPolicies,
  publishPolicies,
  removePolicy,
  setPolicyState,
  showPolicy,
} from "../../operations/index.ts";
import { Catalog, filesOnDisk, titleOf } from "../../rules/index.ts";
import { call, withCalls } from "../call.ts";
import { type ListFormat, printList } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { print, printable } from "../terminal.ts";

type OneOptions = TargetOptions & { readonly vocabulary?: boolean };

const kindOf = ({ vocabulary }: OneOptions): "vocabulary" | "policy" => (vocabulary ? "vocabulary" : "policy");

export function publish(
  files: readonly string[],
  options: TargetOptions & { readonly deploy?: boolean },
): Promise<void> {
  const { deploy = false } = options;
  const requests = files.map((file) => ({
    file: basename(file),
    content: base64Of(file),
    tables: tablesOf(file),
    deploy,
  }));
  return withCalls(
    options,
    async (callOne) => {
      for (const request of requests) {
        for (const one of (await callOne(publishPolicies, request)).items)
          await print(
            `The ${one.kind} ${printable(titleOf(one))} is ${deploy && one.kind === "policy" ? "deployed" : "published"}.\n`,
          );
      }
    },
    "deploy",
  );
}

function base64Of(file: string): string {
  return filesOnDisk.read(file).toString("base64");
}

/** The decision tables that reading a file asks for. */
function tablesOf(file: string): Record<string, string> {
  const tables: Record<string, string> = {};
  const findFile = (path: string, from: string): undefined => {
    const found = filesOnDisk.findFile(path, from);
    if (found !== undefined) tables[path] = base64Of(found);
  };
  new Catalog({ ...filesOnDisk, findFile }, () => []).read(file);
  return tables;
}

export async function list(options: TargetOptions & ListFormat): Promise<void> {
  const { items } = await call(options, listPolicies, {});
  await printList([items], options, {
    headings: ["KIND", "NAME", "VERSION", "STATE", "APPLICATION", "PUBLISHED"],
    cells: (one) => [
      one.kind,
      one.name,
      one.version,
      one.isCurrent ? "current" : one.state,
      one.application ?? "",
      one.publishedAt,
    ],
    ifEmpty: "No policy is published.",
  });
}

export async function setState(change: InputOf<typeof setPolicyState>, options: TargetOptions): Promise<void> {
  const items = await withCalls(options, async (callOne) => {
    await callOne(setPolicyState, change);
    return (await callOne(listPolicies, {})).items;
  });
  const current = items.find(({ name, isCurrent }) => isCurrent && name === change.name);
  const effect = current
    ? `Callers that name no version now run ${current.version}.`
    : "No version is deployed, so calls of it will fail.";
  await print(`${titleOf(change)} is ${change.state === "deployed" ? "deployed" : "undeployed"}. ${effect}\n`);
}

export async function show(name: string, version: string, options: OneOptions): Promise<void> {
  await print((await call(options, showPolicy, { name, version, kind: kindOf(options) })).text);
}

export async function remove(name: string, version: string, options: OneOptions): Promise<void> {
  await call(options, removePolicy, { name, version, kind: kindOf(options) });
  await print(`${name} ${version} is removed.\n`);
}
