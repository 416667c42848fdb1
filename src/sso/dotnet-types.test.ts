import { expect, test } from "vitest";
import { configurationService, handlerOf, localServices } from "../base/index.ts";
import { call, helper } from "../dotnet/test-support/harness.ts";
import { credentialsLookup, settingsWrite, ssoTypes, ticketIssue, ticketRedemption } from "./index.ts";

const bag = `class Bag : IPropertyBag {
  public Hashtable All = new Hashtable();
  public void Read(string name, out object value, int log) { value = All[name]; }
  void IPropertyBag.Write(string name, ref object value) { All[name] = value; }
}`;

async function run(body: string, more = "") {
  const settings = new Map(Object.entries({ Url: "u", Count: "12", Kinds: "a,bc" }));
  const services = localServices([
    handlerOf(configurationService, (name) => (name === "App" ? settings : undefined)),
    handlerOf(settingsWrite, ({ values }) => values.forEach((value, key) => settings.set(key, value))),
    handlerOf(ticketIssue, () => "t"),
    handlerOf(ticketRedemption, ({ application, ticket }) => [application, ticket]),
    handlerOf(credentialsLookup, () => ["user", "pw"]),
  ]);
  const source = `using System; using System.Collections; using Microsoft.BizTalk.SSOClient.Interop;
    ${bag} ${more} public class Test { public static string Run() { ${body} } }`;
  return call(await helper({ "Test.cs": source }, "Test", { types: ssoTypes, services }), "Run");
}

const read = 'var bag = new Bag(); store.GetConfigInfo("App", "ConfigProperties", SSOFlag.SSO_FLAG_RUNTIME, bag);';

test.each([
  [`var store = (ISSOConfigStore)new SSOConfigStore(); ${read} return (string)bag.All["Url"];`, "u"],
  [
    `var store = new ISSOConfigStore(); ${read} bag.All["Count"] = 13; store.SetConfigInfo("App", "x", bag); return SSOConfigHelper.Read("App", "Count");`,
    "13",
  ],
  ['return Acme.Common.SSOClientHelper.Read("App", "Url") + (SSOConfigHelper.Read("App", "None") == null);', "uTrue"],
  [
    'return "" + SSOClientReader.ListContainsValue("App", "Kinds", "bc", ",") + SSOClientReader.ListContainsValue("App", "Kinds", "b", ",");',
    "TrueFalse",
  ],
  [
    'return SSOSettingsFileReader.ReadInt32("App", "Count") + 1 + (string)SSOSettingsFileReader.Read("App")["Url"];',
    "13u",
  ],
  [
    'try { return SSOSettingsFileReader.ReadString("App", "None"); } catch (ArgumentException) { return "none"; }',
    "none",
  ],
  [
    'try { return SSOClientHelper.Read("Other", "Url"); } catch (System.Runtime.InteropServices.COMException e) { return e.Message.Substring(0, 25); }',
    "There are no SSO settings",
  ],
  [
    'string user; var t = new ISSOTicket(); var rest = t.RedeemTicket("Sap", null, t.IssueTicket(0), 0, out user); return user + rest[0];',
    "Sapt",
  ],
  [
    'string user; var rest = ((ISSOLookup1)new SSOLookup()).GetCredentials("Sap", 0, out user); return user + rest[0];',
    "userpw",
  ],
])("SSO-02 %s", async (body, expected) => {
  expect(await run(body)).toBe(expected);
});

test("a helper's own source wins over its well-known name, and what the name lacks is still missing", async () => {
  const own = 'static class SSOClientHelper { public static string Read(string a, string b) { return "own"; } }';
  expect(await run('return SSOClientHelper.Read("App", "Url");', own)).toBe("own");
  await expect(run('return Acme.SSOClientHelper.Decrypt("x");')).rejects.toThrow("Acme.SSOClientHelper");
});
