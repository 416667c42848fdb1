import { describe, expect, test } from "vitest";
import { silentLogger, systemClock } from "../base/index.ts";
import { DotNetException, openDotNet } from "./index.ts";
import { call, helper, script, sourcesOf, valueOf } from "./test-support/harness.ts";

const evaluate = async (expression, options?) =>
  call(await script(`object F() { return ${expression}; }`, options), "F");
const findingsOf = (type, name = "F") => type.methods(name)[0].compile().findings;

describe("XmlSerializer", () => {
  const classes = (member: string, use: string) => ({
    "A.cs": `using System; using System.Collections.Generic; using System.Xml.Serialization;
      public class Order { public List<Line> Lines = new List<Line>(); }
      [XmlInclude(typeof(Gift))] public class Line { public Line Next; }
      public class Gift : Line {
        ${member}
      }
      public class A {
        static object Of<T>(T value) { return new XmlSerializer(value.GetType()); }
        public static object F() { return ${use}; }
      }`,
  });

  test.each([
    ["public Gift() { Vendor.Audit.Note(); }", "new XmlSerializer(typeof(Order))", "csharp.missing-type"],
    ["public int Tax { get { return 1; } set { Vendor.Audit.Note(); } }", "Of(new Order())", "csharp.missing-type"],
    ["public Vendor.Money Price;", "new XmlSerializer(typeof(Order[]))", "csharp.missing-type"],
    ["public Uri Link;", "new XmlSerializer(typeof(Order))", "csharp.unsupported"],
  ])("what a serialized class lacks is found before it runs: %s", async (member, use, code) => {
    expect(findingsOf(await helper(classes(member, use), "A"))).toMatchObject([{ code, file: "A.cs", line: 5 }]);
  });

  test("what it leaves out may lack anything", async () => {
    const members = "[XmlIgnore] public Uri Link; public int Tax { get { return Vendor.Tax.Rate; } }";
    expect(findingsOf(await helper(classes(members, "Of(new Order())"), "A"))).toEqual([]);
  });
});

test.each([
  ["class A", { kind: "invalid", message: 'Nothing named totl is declared here. Did you mean "total"?' }],
  ["class A : Vendor.Base", { kind: "needs-code", symbol: "Vendor.Base" }],
  ["using static Vendor.Sums; class A", { kind: "needs-code", symbol: "Vendor.Sums" }],
  ["partial class A", { kind: "needs-code", symbol: "totl" }],
])("an unknown name is a slip, unless absent code may declare it: %s", async (head, finding) => {
  const type = await helper({ "A.cs": `${head} { public static int F(int total) { return totl; } }` }, "A");
  expect(findingsOf(type)).toMatchObject([finding]);
});

test("a project's embedded files are its assembly's resources", async () => {
  const files = {
    "A.csproj": `<Project><PropertyGroup><RootNamespace>Acme</RootNamespace></PropertyGroup>
      <ItemGroup><EmbeddedResource Include="2 blanks\\New-%28order%29.xml"/></ItemGroup></Project>`,
    "2 blanks/New-(order).xml": "<Order/>",
    "A.cs": `class A { public static string F(string name) {
      var stream = System.Reflection.Assembly.GetExecutingAssembly().GetManifestResourceStream(name);
      var frame = new System.Diagnostics.StackTrace(true).GetFrame(0);
      return stream == null ? "none" + frame : new System.IO.StreamReader(stream).ReadToEnd(); } }`,
  };
  const sources = { ...sourcesOf(files), findFile: (path: string) => path.replaceAll("\\", "/") };
  const type = await helper(files, "A", { sources });
  expect(call(type, "F", "Acme._2_blanks.New-(order).xml")).toBe("<Order/>");
  expect(call(type, "F", "Acme.Other.xml")).toBe("none");
});

describe("scripts", () => {
  test("F11 trims and upper-cases with no edit", async () => {
    expect(call(await script("public string F(string s) { return s.Trim().ToUpper(); }"), "F", " ab12 ")).toBe("AB12");
  });

  test("MAP-23 blocks share their fields, which start afresh with each instance, and keep their statics", async () => {
    const blocks = [
      { code: "int count = 10; static int calls;" },
      { code: 'string Next() { return ++count + "/" + ++calls; }' },
    ];
    const type = valueOf((await openDotNet()).script(blocks));
    const [create, next] = [valueOf(type.compileConstructor()), valueOf(type.methods("Next")[0].compile())];
    const first = create();
    expect([next(first), next(first), next(create())]).toEqual(["11/1", "12/2", "11/3"]);
  });

  test("arguments and results cross as strings, numbers and booleans", async () => {
    const type = await script(`
      string In(int i, long l, decimal m, DateTime d, char c, object o) { return i + " " + l + " " + m + " " + d.Day + c + (o is double); }
      decimal Money() { return 1.50m; }
      object Boxed() { return 5L; }
      DateTime Day() { return new DateTime(2020, 1, 2, 3, 4, 5); }`);
    expect(type.methods("In")[0].parameters.map(({ kind }) => kind)).toEqual([
      "number",
      "number",
      "number",
      "string",
      "string",
      "any",
    ]);
    expect(call(type, "In", 2.5, 3e10, 0.1, "2020-03-04", "x", 1)).toBe("2 30000000000 0.1 4xTrue");
    expect(["Money", "Boxed", "Day"].map((name) => call(type, name))).toEqual([1.5, 5, "2020-01-02T03:04:05"]);
  });

  test.each([
    ['return int.Parse("x");', "System.FormatException: Input string was not in a correct format."],
    [
      "int[] a = null; return a[0];",
      "System.NullReferenceException: Object reference not set to an instance of an object.",
    ],
    ["try { return F() + 1; } catch { return 0; }", "System.StackOverflowException: Maximum call stack size exceeded."],
  ])("a throw names the function, the type and the message: %s", async (body, failure) => {
    const type = await script(`\nint F() { ${body} }`);
    const expected = {
      code: "csharp.exception",
      message: `The function F threw ${failure}`,
      file: "map.xsl",
      line: 11,
    };
    expect(() => call(type, "F")).toThrow(expect.objectContaining(expected));
  });

  test("names and literals stay text", async () => {
    const type = await script(`
      int __proto__ = 1, constructor = 2, self = 3, k1 = 4;
      string F() { int process = 5, arguments = 6; return "\\"+process.exit()+\\"\${x}\`\\u2028*/k1" + (__proto__ + constructor + self + k1 + process + arguments) + new { __proto__ }; }`);
    expect(call(type, "F")).toBe('"+process.exit()+"${x}`\u2028*/k121{ __proto__ = 1 }');
  });

  test("the time comes from the clock, and traces go to the log", async () => {
    const lines = [];
    const options = {
      clock: { ...systemClock, now: () => Date.UTC(2030, 4, 6) },
      log: { ...silentLogger, warn: (_, text) => lines.push(text) },
    };
    const type = await script(
      `void F() { System.Diagnostics.EventLog.WriteEntry("App", DateTime.UtcNow.ToString("s"), System.Diagnostics.EventLogEntryType.Warning); }`,
      options,
    );
    call(type, "F");
    expect(lines).toEqual(["2030-05-06T00:00:00"]);
  });
});

describe("what Mono cannot confirm", () => {
  test.each([
    ['"" + Math.Round(2.5) + Math.Round(-3.5) + 1_000', "2-41000"],
    ['new StringBuilder().AppendLine("a") + Environment.NewLine + @"\n"', "a\r\n\r\n\r\n"],
    ['(-5.5).ToString("C") + 0.5.ToString("P0") + DateTime.MinValue', "($5.50)50%1/1/0001 12:00:00 AM"],
    ['"" + string.Compare("co-op", "cook") + string.Compare("coop", "co-op")', "1-1"],
    ['System.IO.Path.GetFileName(@"C:\\in\\a.xml") + System.IO.Path.Combine(@"C:\\in", "b")', "a.xmlC:\\in\\b"],
    ['Encoding.ASCII.GetString(Encoding.GetEncoding("ISO-8859-8").GetBytes("Crème Łódź"))', "Creme Lodz"],
    [
      'TimeZoneInfo.ConvertTimeBySystemTimeZoneId(new DateTime(2020, 7, 1, 12, 0, 0), "Eastern Standard Time", "W. Europe Standard Time").Hour',
      18,
    ],
    [
      'TimeZoneInfo.ConvertTimeToUtc(new DateTime(2020, 10, 25, 2, 30, 0), TimeZoneInfo.FindSystemTimeZoneById("Romance Standard Time")).Hour',
      1,
    ],
    ['string.Concat(1 < 2, "x" is null || "y" is not null)', "TrueTrue"],
  ])("%s", async (expression, expected) => {
    expect(await evaluate(expression)).toBe(expected);
  });

  test("local functions, using declarations and switches on patterns", async () => {
    const type = await script(`string F() {
      using var text = new System.IO.StringWriter();
      foreach (var each in new object[] { "s", 3, 12, null, 1.5 }) text.Write(Name(each));
      return text.ToString();
      string Name(object o) {
        switch (o) { case string s: return s; case int n when n > 9: return "big"; case int n: return "" + n; case null: return "-"; default: return "?"; }
      } }`);
    expect(call(type, "F")).toBe("s3big-?");
  });
});

describe("findings", () => {
  test.each([
    ['return System.IO.File.ReadAllText("a");', "needs-code", "System.IO.File"],
    ['System.Diagnostics.Process.Start("a"); return null;', "needs-code", "System.Diagnostics.Process"],
    ["return Acme.Tools.Rates.Lookup(1);", "needs-code", "Acme.Tools.Rates"],
    ['return "a".IsInterned();', "needs-code", "System.String.IsInterned"],
    ["return DateTime.Now.AddDays(1, 2);", "needs-code", "System.DateTime.AddDays"],
    ["var c = new OracleConnection(); c.Open(); return c;", "needs-code", "OracleConnection"],
    ['return Array.ConvertAll(new[] { "a" }, s => s.Nope());', "needs-code", "System.String.Nope"],
    ['return Regex.IsMatch("a", @"\\(?(a)(?(1)b)");', "unsupported", "(?( in a regular expression"],
    ["again: goto again;", "unsupported", "goto with a label"],
    ['int i = "a"; return i;', "invalid", undefined],
    ["return (1;", "invalid", undefined],
  ])("%s", async (body, kind, symbol) => {
    const type = await script(`object F() {\n${body}\n}\nint Other() { return 1; }`);
    expect(findingsOf(type)).toMatchObject([{ kind, symbol, file: "map.xsl", line: 11 }]);
    expect(call(type, "Other")).toBe(1);
  });

  test("each fault of a function and of those it calls is reported, for every caller", async () => {
    const type = await script("void F() { A.B(); G(); }\nvoid G() { C.D(); }\nvoid H() { G(); }");
    expect(findingsOf(type).map(({ symbol }) => symbol)).toEqual(["A", "C"]);
    expect(findingsOf(type, "H")).toMatchObject([{ symbol: "C", line: 11 }]);
  });

  test("a script whose members cannot be told apart is refused", async () => {
    const { findings } = (await openDotNet()).script([
      { code: "int F() { return 1; }\npublic string", file: "a.btm", line: 5 },
    ]);
    expect(findings).toMatchObject([{ kind: "invalid", code: "csharp.syntax", file: "a.btm", line: 6 }]);
  });
});

describe("helper classes", () => {
  const rates = `using System.Data.SqlClient;
    namespace Acme {
      public interface IStore { int Load(); int Zero(); }
      class Store : IStore { public int Load() { return new OracleCommand().ExecuteNonQuery(); } public int Zero() { return 0; } }
      public class Rates : IAbsent {
        static readonly ILog log = LogManager.GetLogger("rates");
        OracleConnection connection;
        public static string Name(string code) { return Text.Shout(code) + ((IStore)new Store()).Zero(); }
        public int Stored() { IStore store = new Store(); return store.Load(); }
        public decimal Gross(decimal net) { return net * (1 + Rate("NL")); }
        decimal Rate(string country) { log.Info(country); return 0; }
      }
    }`;
  const text = (suffix) =>
    `namespace Acme { static class Text { public static string Shout(string s) { return s.ToUpper() + "${suffix}"; } } }`;
  const files = {
    "Maps/Rates.cs": rates,
    "Maps/Text.cs": text("!"),
    "Another/Text.cs": text("?"),
    "Maps/Bad.cs": "class Bad { int }",
  };

  test("only what is reached must compile, and the nearest source wins", async () => {
    const type = await helper(files, "Acme.Rates, Acme.Helpers, Version=1.0.0.0");
    expect(call(type, "Name", "nl")).toBe("NL!0");
    expect(findingsOf(type, "Stored")).toMatchObject([{ symbol: "OracleCommand", file: "Maps/Rates.cs", line: 4 }]);
    expect(type.methods("Rate")).toEqual([]);
  });

  test("a class that is absent, or whose file cannot be read, is a finding", async () => {
    const dotnet = await openDotNet({ sources: sourcesOf(files) });
    expect(dotnet.findClass("Acme.Gone", { file: "a.btm", line: 3 }).findings).toMatchObject([
      { kind: "needs-code", symbol: "Acme.Gone", file: "a.btm", line: 3 },
    ]);
    expect(dotnet.findClass("Bad", {}).findings).toMatchObject([{ kind: "invalid", file: "Maps/Bad.cs", line: 1 }]);
  });

  test.each([
    ["UTF-8 with a mark", (source) => Buffer.from(`\ufeff${source}`)],
    ["UTF-16", (source) => Buffer.from(`\ufeff${source}`, "utf16le")],
    ["Windows-1252 with CR LF", (source) => Buffer.from(source.replaceAll("\n", "\r\n"), "latin1")],
    ["lone CRs", (source) => Buffer.from(source.replaceAll("\n", "\r"))],
  ])("a file saved as %s reads the same", async (_, save) => {
    const source = '#region é\npublic class Café { // é\n public string F() { return "é"; } }\n#endregion';
    expect(call(await helper({ "A.CS": save(source) }, "Café"), "F")).toBe("é");
  });

  test("TypeScript can replace one member of a class that has source", async () => {
    const types = [
      {
        name: "Acme.Rates",
        members: { "decimal Rate(string country)": (_, country) => (country === "NL" ? "0.21" : 0) },
      },
    ];
    expect(findingsOf(await helper(files, "Acme.Rates"), "Gross")).toContainEqual(
      expect.objectContaining({ symbol: "ILog" }),
    );
    expect(call(await helper(files, "Acme.Rates", { types }), "Gross", 100)).toBe(121);
  });
});

describe("types written in TypeScript", () => {
  class Counter {
    count = 0;
  }
  const types = [
    { name: "System.String", members: { "string Reversed()": (text) => text.split("").reverse().join("") } },
    {
      name: "Acme.Counter",
      class: Counter,
      members: {
        "new()": () => new Counter(),
        "long Next()": (self) => ++self.count,
        "static bool TryFind(string key, out int value)": (key, result) => (result.value = key.length) > 0,
        "static string Nothing": () => undefined,
        "static int Wrong()": () => 1.5,
        "static string Late()": async () => "",
        "static int Refuse()": () => {
          throw new DotNetException("System.ArgumentNullException", "No.");
        },
      },
    },
  ];

  test("add classes, and members to those of the library", async () => {
    const expression =
      '"ab".Reversed() + ((Acme.Counter)(object)new Acme.Counter()).Next() * 2L + Acme.Counter.TryFind("key", out int n) + n + (Acme.Counter.Nothing == null)';
    expect(await evaluate(expression, { types })).toBe("ba2True3True");
  });

  test("throw exceptions that C# can catch", async () => {
    const type = await script(
      "string F() { try { return Acme.Counter.Refuse().ToString(); } catch (ArgumentException e) { return e.Message; } }",
      { types },
    );
    expect(call(type, "F")).toBe("No.");
  });

  test.each(["Wrong", "Late"])("a result of another type is an error that names the member: %s", async (name) => {
    await expect(evaluate(`Acme.Counter.${name}()`, { types })).rejects.toMatchObject({
      code: "csharp.stand-in-result",
      message: expect.stringContaining(name),
    });
  });

  test("a signature that cannot be read is refused at once", async () => {
    await expect(openDotNet({ types: [{ name: "A.B", members: { "Find(": () => 1 } }] })).rejects.toMatchObject({
      code: "csharp.signature",
    });
  });
});
