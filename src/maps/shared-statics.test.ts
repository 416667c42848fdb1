import { expect, test } from "vitest";
import { memorySources } from "../applications/test-support/memory-sources.ts";
import { call, valueOf } from "../dotnet/test-support/harness.ts";
import { SchemaLoader } from "../schemas/index.ts";
import { MapCompiler } from "./index.ts";
import { resultsOf } from "./test-support/running.ts";

test("a map sees the static fields of the C# that it shares, and no others", async () => {
  const sources = memorySources({
    "Store.cs": `public static class Store {
      static string kept = "none";
      public static void Keep(string value) { kept = value; }
      public static string Kept() { return kept; }
    }`,
    "Read.xsl": `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
        xmlns:msxsl="urn:schemas-microsoft-com:xslt" xmlns:s="urn:script">
      <msxsl:script language="C#" implements-prefix="s">public string Read() { return Store.Kept(); }</msxsl:script>
      <xsl:template match="/"><out><xsl:value-of select="s:Read()"/></out></xsl:template>
    </xsl:stylesheet>`,
  });
  const apart = new MapCompiler({ sources, loader: new SchemaLoader(sources) });
  const dotNet = apart.openDotNet({});
  call(valueOf((await dotNet).findClass("Store", {})), "Keep", "given");
  const outputOf = async (compiler) => {
    const map = valueOf(await compiler.compile("Read.xsl", { source: "in", target: "out" }));
    return (await resultsOf(map, ["<in/>"]))[0];
  };
  expect(await outputOf(apart.sharing(dotNet))).toContain(">given<");
  expect(await outputOf(apart)).toContain(">none<");
});
