import { WaybillError, type Sources } from "../../base/index.ts";

export const settingsFile = "waybill.yaml";

/** waybill.yaml or one of its overlays, at the application's root. */
export function isSettingsFile(path: string): boolean {
  return /^waybill(\.[^/]+)?\.ya?ml$/i.test(path);
}

/** The environment that an overlay is for. */
export function environmentOf(path: string): string | undefined {
  return /^waybill\.([^/]+)\.ya?ml$/i.exec(path)?.[1];
}

/** The file of an environment, or with none the main file. */
export function findSettingsFile(sources: Pick<Sources, "findFile">, env?: string): string | undefined {
  const stem = env === undefined ? "waybill" : `waybill.${env}`;
  if (!isSettingsFile(`${stem}.yaml`) || stem.includes("\\")) return undefined;
  const [found, other] = [`${stem}.yaml`, `${stem}.yml`].flatMap((name) => sources.findFile(name, settingsFile) ?? []);
  if (other === undefined) return found;
  throw new WaybillError("settings.two-files", {
    message: `There is also ${found}.`,
    hint: "Keep one of the two.",
    file: other,
  });
}
