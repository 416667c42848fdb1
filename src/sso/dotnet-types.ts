import { hasCode, readConfiguration, describeError, type Services } from "../base/index.ts";
import { bound, DotNetException, Table, toText, type Ref, type TypeDefinition } from "../dotnet/index.ts";
import { credentialsLookup, serviceAccount, settingsWrite, ticketIssue, ticketRedemption } from "./services.ts";

type Members = NonNullable<TypeDefinition["members"]>;
type Text = string | null;

/** An `IPropertyBag` that is written in C#, by the slots of its members. */
interface Bag {
  "Read/3"(self: Bag, name: string, value: Ref<unknown>, errorLog: number): void;
  "Write/2"(self: Bag, name: string, value: Ref<unknown>): void;
}

const comException = "System.Runtime.InteropServices.COMException";
const refusals = ["sso.application.unknown", "sso.no-credentials", "sso.bad-ticket", "sso.wrong-type"];

/** What SSO refuses can be caught, as in BizTalk. An outage of the store cannot. */
function asking<Values extends unknown[]>(ask: (services: Services, ...values: Values) => unknown): Members[string] {
  return bound(({ services }) => (...values: Values) => {
    try {
      return ask(services, ...values);
    } catch (error) {
      throw hasCode(error, ...refusals) ? new DotNetException(comException, describeError(error)) : error;
    }
  });
}

function spelledAs(signatures: readonly string[], body: Members[string]): Members {
  return Object.fromEntries(signatures.map((signature) => [signature, body]));
}

function valueOf(services: Services, application: string, key: string): Text {
  return readConfiguration(services, application).get(key) ?? null;
}

function withUser([user, ...rest]: readonly string[], externalUser: Ref<Text>): string[] {
  externalUser.value = user!;
  return rest;
}

const flags = {
  SSO_FLAG_NONE: 0,
  SSO_FLAG_REFRESH: 0x1,
  SSO_FLAG_ENABLED: 0x2,
  SSO_FLAG_RUNTIME: 0x4,
  SSO_FLAG_SSO_WINDOWS_TO_EXTERNAL: 0x4,
};

/** The same interfaces are in two interop assemblies. Each is made with `new`, or through its class and a cast. */
function interopTypes(namespace: string): TypeDefinition[] {
  const bag = `${namespace}.IPropertyBag`;
  const component = (className: string, interfaces: readonly string[], members: Members): TypeDefinition[] => {
    const [first, ...later] = interfaces.map((name) => `${namespace}.${name}`);
    const typeName = `${namespace}.${className}`;
    const made = { "new()": () => ({ typeName }) };
    return [
      { name: first!, kind: "interface", members: { ...made, ...members } },
      ...later.map((name): TypeDefinition => ({ name, kind: "interface", supertypes: [first!], members: made })),
      ...[typeName, `${typeName}Class`].map((name) => ({
        name,
        supertypes: [first!, ...later],
        members: { ...made, ...members },
      })),
    ];
  };
  return [
    {
      name: `${namespace}.SSOFlag`,
      members: Object.fromEntries(Object.entries(flags).map(([name, value]) => [`const int ${name}`, () => value])),
    },
    {
      name: bag,
      kind: "interface",
      members: {
        "void Read(string, out object, int)": (self: Bag, name: string, value: Ref<unknown>) =>
          self["Read/3"](self, name, value, 0),
        "void Write(string, ref object)": (self: Bag, name: string, value: Ref<unknown>) =>
          self["Write/2"](self, name, value),
      },
    },
    ...component("SSOConfigStore", ["ISSOConfigStore"], {
      [`void GetConfigInfo(string! applicationName, string, int, ${bag}! properties)`]: asking(
        (services, _: unknown, application: string, _identifier: Text, _flags: number, properties: Bag) => {
          for (const [name, value] of readConfiguration(services, application))
            properties["Write/2"](properties, name, { value });
        },
      ),
      [`void SetConfigInfo(string! applicationName, string, ${bag}! properties)`]: asking(
        (services, _: unknown, application: string, _identifier: Text, properties: Bag) => {
          const values = new Map<string, string>();
          for (const [name, before] of readConfiguration(services, application)) {
            const read: Ref<unknown> = { value: null };
            properties["Read/3"](properties, name, read, 0);
            if (read.value !== null && read.value !== before) values.set(name, toText(read.value));
          }
          services.call(settingsWrite, { application, values });
        },
      ),
    }),
    ...component("SSOLookup", ["ISSOLookup1", "ISSOLookup2"], {
      "string[] GetCredentials(string! applicationName, int, out string)": asking(
        (services, _: unknown, application: string, _flags: number, user: Ref<Text>) =>
          withUser(services.call(credentialsLookup, application), user),
      ),
    }),
    ...component("SSOTicket", ["ISSOTicket"], {
      "string IssueTicket(int)": asking((services) => services.call(ticketIssue, undefined)),
      "string[] RedeemTicket(string! applicationName, string sender, string! ticket, int, out string)": asking(
        (services, _: unknown, application: string, sender: Text, ticket: string, _flags: number, user: Ref<Text>) =>
          withUser(services.call(ticketRedemption, { application, ticket, sender: sender ?? serviceAccount }), user),
      ),
    }),
  ];
}

const pair = "(string! appName, string! propName)";

/** Microsoft's sample helpers, which teams copy into a namespace and an assembly of their own. */
const sampleHelper: Members = {
  ...spelledAs([`static string Read${pair}`, `static string ReadValue${pair}`], asking(valueOf)),
  "static bool ListContainsValue(string! appName, string! propName, string value, string! separator)": asking(
    (services, application: string, key: string, value: Text, separator: string) =>
      value !== null && requiredValueOf(services, application, key).split(separator).includes(value),
  ),
  "static void Write(string! appName, string! propName, string! propValue)": asking(
    (services, application: string, key: string, value: string) =>
      services.call(settingsWrite, { application, values: new Map([[key, value]]) }),
  ),
};

function requiredValueOf(services: Services, application: string, key: string): string {
  const value = valueOf(services, application, key);
  if (value !== null) return value;
  const message = `The SSO application "${application}" has no setting "${key}". Set it with \`waybill sso set\`.`;
  throw new DotNetException("System.ArgumentException", message);
}

/** That of the Deployment Framework for BizTalk. */
const settingsFileReader: Members = {
  ...spelledAs([`static string ReadString${pair}`, `static string ReadValue${pair}`], asking(requiredValueOf)),
  [`static int ReadInt32${pair}`]: asking((services, application: string, key: string) => {
    const text = requiredValueOf(services, application, key);
    if (/^\s*[+-]?\d+\s*$/.test(text) && (Number(text) | 0) === Number(text)) return Number(text);
    throw new DotNetException("System.FormatException", `The setting "${key}" of "${application}" is not an Int32.`);
  }),
  ...spelledAs(
    ["static Hashtable Read(string! appName)", "static Hashtable Read(string! appName, bool)"],
    asking((services, application: string) => {
      const table = new Table();
      for (const [key, value] of readConfiguration(services, application)) table.set(key, value);
      return table;
    }),
  ),
  "static void ClearCache(string)": () => {},
};

/** Single sign-on as C# sees it. */
export const ssoTypes: readonly TypeDefinition[] = [
  ...["Microsoft.BizTalk.SSOClient.Interop", "Microsoft.EnterpriseSingleSignOn.Interop"].flatMap(interopTypes),
  ...["SSOClientHelper", "SSOConfigHelper", "SSOClientReader"].map((name) => ({
    name: `*.${name}`,
    members: { "new()": () => ({}), ...sampleHelper },
  })),
  ...["SSOSettingsFileReader", "SSOSettingsFileManager.SSOSettingsFileReader"].map((name) => ({
    name,
    members: settingsFileReader,
  })),
  {
    name: comException,
    supertypes: ["SystemException"],
    members: { "int ErrorCode": () => 0x80004005 | 0 },
  },
];
