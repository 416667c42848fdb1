import { describe, expect, test } from "vitest";
import { openDotNet } from "../index.ts";
import { call, sourcesOf, valueOf } from "../test-support/harness.ts";

const source = `
using System; using System.Collections; using System.Collections.Generic; using System.Text; using System.Xml;
public enum Size { Small, Large }
public struct Point { public int X; }
public class Refusal : ApplicationException { public int Code; public Refusal(string m) : base(m, new FormatException("in")) {} }
public class Base { private string name = "base"; public string BaseName() { return name; } public virtual string Kind() { return "b"; } }
public class Cart : Base {
  private string name = "cart";
  public class Link { public Link Next; }
  public Cart Self; public Link Chain; public List<Point> Points = new List<Point>(), Same;
  public Dictionary<string, decimal> Prices = new Dictionary<string, decimal>(StringComparer.OrdinalIgnoreCase);
  public SortedList<int, Size> Sizes = new SortedList<int, Size>();
  public Hashtable ByDate = new Hashtable(); public Stack<long> Longs = new Stack<long>();
  public StringBuilder Text = new StringBuilder("t"); public XmlDocument Xml = new XmlDocument();
  public object[] Boxes; public Exception Error; public int[,] Grid = new int[2, 2];
  [NonSerialized] public Func<int> Skipped = () => 1;
  public override string Kind() { return "c"; }

  public static object Make() {
    var c = new Cart { Error = new Refusal("no") { Code = 4 } };
    c.Self = c; c.Same = c.Points; c.Points.Add(new Point { X = 3 }); c.Prices["a"] = 1.50m; c.Grid[1, 0] = 9;
    c.Sizes[2] = Size.Large; c.ByDate[new DateTime(2020, 1, 2)] = TimeSpan.FromDays(1); c.Longs.Push(1); c.Longs.Push(long.MaxValue);
    c.Xml.LoadXml("<a><b/></a>"); c.Xml.DocumentElement.FirstChild.InnerText = " ";
    c.Boxes = new object[] { 'x', double.NaN, Size.Large, Guid.Empty, new byte[] { 7 }, Tuple.Create('y', 2), typeof(List<Cart>) };
    for (int i = 0; i < 50000; i++) c.Chain = new Link { Next = c.Chain };
    return new[] { c };
  }

  public static string Show(object held) {
    var c = ((Cart[])held)[0];
    int links = 0; for (var l = c.Chain; l != null; l = l.Next) links++;
    c.Sizes[1] = Size.Small;
    return string.Join("|", c.Self == c, c.Same == c.Points, c.Points[0].X, c.name, c.BaseName(), ((Base)c).Kind(), c.Prices["A"],
      string.Join("", c.Sizes), c.ByDate[new DateTime(2020, 1, 2)], c.Longs.Pop(), c.Text.Append(1), c.Xml.OuterXml, string.Join(" ", c.Boxes),
      c.Error.Message, ((Refusal)c.Error).Code, c.Error.InnerException is FormatException, c.Grid[1, 0], c.Skipped == null, links);
  }

}`;

async function open() {
  const dotNet = await openDotNet({ sources: sourcesOf({ "Cart.cs": source }) });
  return { cart: valueOf(dotNet.findClass("Cart", {})), objects: dotNet.embedding().objects };
}

describe("saved objects", () => {
  test("come back whole in a compiler that has never made them", async () => {
    const [before, after] = [await open(), await open()];
    const json = JSON.stringify(before.objects.save([call(before.cart, "Make"), -0, 5n]));
    const [cart, ...rest] = after.objects.restore(JSON.parse(json));
    expect(rest).toEqual([-0, 5n]);
    expect(call(after.cart, "Show", cart)).toBe(
      "True|True|3|cart|base|c|1.50|[1, Small][2, Large]|1.00:00:00|9223372036854775807|t1|<a><b> </b></a>|" +
        "x NaN Large 00000000-0000-0000-0000-000000000000 System.Byte[] (y, 2) System.Collections.Generic.List`1[Cart]|" +
        "no|4|True|9|True|50000",
    );
  });

  test("a document that nothing has read keeps its bytes, even if they are not XML", async () => {
    const { objects } = await open();
    const bytes = Buffer.from([0xff, 0x00, 0x3c]);
    const [document] = objects.restore(objects.save([objects.documentOf(bytes)]));
    expect(objects.bytesOf(document)).toEqual(bytes);
  });

  test("what cannot be saved is named, and a later format is refused", async () => {
    const { objects } = await open();
    const { first } = objects.select(Buffer.from("<a/>"), "/a");
    expect(() => objects.save([first])).toThrow("'System.Xml.XmlElement' cannot be saved");
    expect(() => objects.restore({ version: 2 })).toThrow("version 2");
  });
});
