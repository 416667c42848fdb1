import { WaybillError } from "./errors.ts";
import { defineService, type Services } from "./services.ts";

/** The settings of one application in the SSO configuration store, by its name. Undefined if there is none. */
export const configurationService = defineService<string, ReadonlyMap<string, string> | undefined>(
  "read of SSO settings",
);

export function readConfiguration(services: Services, application: string): ReadonlyMap<string, string> {
  const settings = services.call(configurationService, application);
  if (settings) return settings;
  throw new WaybillError("sso.application.unknown", {
    message: `There are no SSO settings for "${application}".`,
    hint: "Give them under `sso` in waybill.yaml, or with `waybill sso import` or `waybill sso set`.",
  });
}

/** For users' TypeScript. */
export interface ConfigurationTools {
  /** The settings of an application in the SSO configuration store. It throws if there is none of that name. */
  configuration(this: void, application: string): Readonly<Record<string, string | undefined>>;
}

export function configurationTools(services: Services): ConfigurationTools {
  return { configuration: (application) => Object.fromEntries(readConfiguration(services, application)) };
}
