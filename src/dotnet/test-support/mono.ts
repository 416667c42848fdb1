import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call, helper } from "./harness.ts";

export const hasMono = spawnSync("mcs", ["--version"]).status === 0;

const usings = [
  "",
  ".Collections",
  ".Collections.Generic",
  ".Collections.Specialized",
  ".Globalization",
  ".IO",
  ".Linq",
  ".Security.Cryptography",
  ".Text",
  ".Text.RegularExpressions",
  ".Xml",
  ".Xml.Serialization",
  ".Net",
  ".Security",
]
  .map((name) => `using System${name};`)
  .join(" ");

/** A case is an expression, or statements that return a value. Its result is that value's type and text, or an exception's type. */
function program(cases: readonly string[]) {
  const methods = cases.map((code, index) => {
    const body = /[;}]$/.test(code) && /\breturn\b/.test(code) ? code : `return ${code};`;
    return `static object B${index}() { ${body} } public static string C${index}() { try { return Show(B${index}()); } catch (Exception e) { return "throws " + e.GetType().Name; } }`;
  });
  return `${usings} using Samples; public static class Cases {
    static string Show(object o) {
      if (o == null) return "null";
      if (o is string) return "'" + o + "'";
      if (o is IEnumerable) { var all = "["; foreach (var item in (IEnumerable)o) all += item + "|"; return all + "]"; }
      return (o is IFormattable || o is bool || o is char ? o.GetType().Name : "") + " " + o;
    }
    static T V<T>(T value) { return value; }
    static readonly CultureInfo Inv = CultureInfo.InvariantCulture;
${methods.join("\n")}
  }`;
}

const main = `class Entry { static void Main(string[] args) {
  System.Threading.Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("en-US");
  for (int i = 0; i < int.Parse(args[0]); i++) {
    var text = (string)typeof(Cases).GetMethod("C" + i).Invoke(null, null);
    System.Console.WriteLine(System.Convert.ToBase64String(System.Text.Encoding.Unicode.GetBytes(text)));
  }
} }`;

/** One call of the compiler for all the cases, as it takes a second to start. */
export function runOnMono(cases: readonly string[], samples: string): string[] {
  const folder = mkdtempSync(join(tmpdir(), "waybill-mono-"));
  try {
    const files = { "Cases.cs": program(cases), "Samples.cs": samples, "Main.cs": main };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 } as const;
    execFileSync("mcs", ["-warn:0", "-codepage:utf8", "-out:cases.exe", ...Object.keys(files)], options);
    const lines = execFileSync("mono", ["cases.exe", String(cases.length)], options)
      .trimEnd()
      .split("\n");
    return lines.map((line) => Buffer.from(line, "base64").toString("utf16le"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function runOnWaybill(cases: readonly string[], samples: string): Promise<string[]> {
  const type = await helper({ "Cases.cs": program(cases), "Samples.cs": samples }, "Cases");
  return cases.map((_, index) => {
    try {
      return call(type, `C${index}`) as string;
    } catch (error) {
      return `fails: ${(error as Error).message}`;
    }
  });
}
