import { bound, type TypeDefinition } from "../types/definition.ts";
import { NameValues } from "./dictionaries.ts";
import { nothing } from "./members.ts";

interface Connection {
  readonly name: string;
  readonly text: string;
}

const appSettings = bound(({ settings }) => {
  const values = new NameValues();
  for (const [name, value] of settings ?? []) values.add(name, value);
  return () => values;
});

/** What BTSNTSvc.exe.config held is under `settings` in waybill.yaml. */
export const configurationTypes: readonly TypeDefinition[] = [
  {
    name: "System.Configuration.ConfigurationManager",
    members: {
      "static NameValueCollection AppSettings": appSettings,
      "static ConnectionStringSettingsCollection ConnectionStrings": appSettings,
      "static void RefreshSection(string)": nothing,
    },
  },
  {
    name: "System.Configuration.ConfigurationSettings",
    members: { "static NameValueCollection AppSettings": appSettings },
  },
  {
    name: "System.Configuration.ConnectionStringSettingsCollection",
    members: {
      "ConnectionStringSettings this[string]": (self: NameValues, name: string): Connection | null => {
        const text = self.values(name)?.[0];
        return text === undefined ? null : { name, text };
      },
    },
  },
  {
    name: "System.Configuration.ConnectionStringSettings",
    members: {
      "string Name": (self: Connection) => self.name,
      "string ConnectionString": (self: Connection) => self.text,
      "string ToString()": (self: Connection) => self.text,
    },
  },
];
