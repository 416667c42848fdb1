// The peers have no functoids, so each gets those that a map calls in the fastest form that it has.

const number = "System.Globalization.NumberStyles.Float | System.Globalization.NumberStyles.AllowThousands";
const invariant = "System.Globalization.CultureInfo.InvariantCulture";

const csharp = `
static bool Number(string text, out double value) { return double.TryParse(text, ${number}, ${invariant}, out value); }
public string StringConcat(string a, string b, string c) { return a + b + c; }
public string StringUpperCase(string a) { return a.ToUpperInvariant(); }
public string StringLeft(string a, string b) { double n; return Number(b, out n) ? a.Substring(0, Math.Min(a.Length, (int)n)) : ""; }
public string MathMultiply(string a, string b) { double x, y; return Number(a, out x) && Number(b, out y) ? (x * y).ToString(${invariant}) : ""; }
public bool LogicalGt(string a, string b) { double x, y; return Number(a, out x) && Number(b, out y) ? x > y : string.CompareOrdinal(a, b) > 0; }
public bool LogicalIsString(string a) { return a != ""; }
double sum;
public string InitCumulativeSum(int index) { sum = 0; return ""; }
public string AddToCumulativeSum(int index, string a) { double x; if (Number(a, out x)) sum += x; return ""; }
public string GetCumulativeSum(int index) { return sum.ToString(${invariant}); }`;

/** With the functoids in C#, as BizTalk compiles them. */
export function withScript(xslt: string): string {
  if (!/functoid:\w+\(/.test(xslt)) return xslt;
  const script = `<msxsl:script language="C#" implements-prefix="functoid"><![CDATA[${csharp}]]></msxsl:script>`;
  return xslt.replace("</xsl:stylesheet>", `${script}$&`);
}

/** These skip the functoids' checks for what is not a number, which favours the peer. */
const xpath: Record<string, (...inputs: string[]) => string> = {
  StringConcat: (...inputs) => `concat(${inputs.join(", ")}, '')`,
  StringUpperCase: (a) => `translate(${a}, 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ')`,
  StringLeft: (a, b) => `substring(${a}, 1, number(${b}))`,
  MathMultiply: (a, b) => `(number(${a}) * number(${b}))`,
  LogicalGt: (a, b) => `(number(${a}) > number(${b}))`,
  LogicalEq: (a, b) => `(string(${a}) = string(${b}))`,
  LogicalIsString: (a) => `(string(${a}) != '')`,
};

/** With the functoids in plain XPath, or undefined if the map needs a script or one that XPath cannot express. */
export function withoutExtensions(xslt: string): string | undefined {
  const hidden: string[] = [];
  const hide = (text: string): string => `§${hidden.push(text) - 1}§`;
  const reveal = (text: string): string =>
    text.replace(/§(\d+)§/g, (_, index: string) => reveal(hidden[Number(index)]));
  const rewrite = (expression: string): string => {
    let text = expression.replace(/'[^']*'/g, hide);
    for (let call; (call = /([\w:-]*)\(([^()]*)\)/.exec(text));) {
      const [whole, name, inputs] = call;
      const plain = name.startsWith("functoid:")
        ? xpath[name.slice("functoid:".length)]?.(...inputs.split(", "))
        : undefined;
      text = text.replace(whole, () => hide(plain ?? whole));
    }
    return reveal(text);
  };
  const result = xslt.replace(/(?<=(?:select|test)=")[^"]*/g, rewrite);
  return /(functoid|userCSharp|ScriptNS\d+):\w+\(/.test(result) ? undefined : result;
}
