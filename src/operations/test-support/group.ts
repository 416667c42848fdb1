import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { loadPackaging } from "../../applications/index.ts";
import { createIds, systemClock } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { openMemoryStore } from "../../stores/index.ts";
import {
  deployPackage,
  exportBindings,
  importBindings,
  listParts,
  perform,
  type InputOf,
  type Operation,
} from "../index.ts";

export type Files = Record<string, string | Buffer>;

/** A store with no node on it, whose clock a test can put forward. */
export async function openGroup() {
  vi.stubEnv("WAYBILL_MASTER_KEY_FILE", join(scratchFolder(), "master.key"));
  onTestFinished(() => void vi.unstubAllEnvs());
  let aheadMs = 0;
  const store = await openMemoryStore(() => Date.now() + aheadMs);
  onTestFinished(() => store.close());
  const caller = { name: "tester", role: "administrator", party: null, via: "local" } as const;
  const context = { store, clock: systemClock, newId: createIds(systemClock), caller };
  const call = <O extends Operation>(operation: O, input: InputOf<O>) => perform(operation, input, context);
  return {
    store,
    call,
    pass: (ms: number) => void (aheadMs += ms),
    async deploy(files: Files | string, more: Partial<InputOf<typeof deployPackage>> = {}) {
      const { packFolder, writePackage } = await loadPackaging();
      const folder = scratchFolder(typeof files === "string" ? { "waybill.yaml": files } : files);
      const packed = await packFolder({ folder, env: more.env, environment: {} });
      return call(deployPackage, {
        bundle: writePackage(packed).toString("base64"),
        secrets: Object.fromEntries(packed.typed ?? []),
        baseFolder: "/srv",
        ...more,
      });
    },
    importing: (text: string | Buffer, more: Partial<InputOf<typeof importBindings>> = {}) =>
      call(importBindings, { file: Buffer.from(text).toString("base64"), ...more }),
    exported: async (input: InputOf<typeof exportBindings> = {}) =>
      String(await buffer(Readable.from((await call(exportBindings, input)).chunks))),
    /** One fact of each part that has it, by the part's name. */
    async facts(fact: "state" | "address" | "application" | "filter", application?: string) {
      const { items } = await call(listParts, { application });
      return Object.fromEntries(items.flatMap((part) => (part[fact] ? [[part.name, part[fact]]] : [])));
    },
  };
}

/** The waybill.yaml of an application with one location and one send port, which are named after it. */
export const relay = (name: string, { out = "out", more = "", port = "" } = {}) => `name: ${name}
receivePorts: { ${name}In: { locations: { ${name}Folder: { adapter: file, folder: ${name}/in } } } }
sendPorts:
  ${name}Out: { adapter: file, folder: ${out}, filter: BTS.ReceivePortName == "${name}In", ${port} }
${more}`;
