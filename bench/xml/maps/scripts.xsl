<!-- Inline C# on every line. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:msxsl="urn:schemas-microsoft-com:xslt" xmlns:s0="urn:waybill:bench"
  xmlns:userCSharp="http://schemas.microsoft.com/BizTalk/2003/userCSharp" exclude-result-prefixes="s0 msxsl userCSharp">
  <xsl:output omit-xml-declaration="yes" method="xml" />
  <xsl:template match="/s0:Order">
    <Picking>
      <xsl:for-each select="s0:Lines/s0:Line">
        <xsl:variable name="v1" select="userCSharp:Article(string(s0:Sku/text()))" />
        <xsl:variable name="v2" select="userCSharp:IsBulk(string(s0:Quantity/text()))" />
        <Pick>
          <Article><xsl:value-of select="$v1" /></Article>
          <xsl:if test="string($v2)='true'">
            <Pallet><xsl:value-of select="userCSharp:NextPallet()" /></Pallet>
          </xsl:if>
        </Pick>
      </xsl:for-each>
    </Picking>
  </xsl:template>
  <msxsl:script language="C#" implements-prefix="userCSharp"><![CDATA[
    int pallets = 0;
    public int NextPallet() { return ++pallets; }
    public bool IsBulk(string quantity) { return int.Parse(quantity) >= 50; }
    public string Article(string sku) { return "A" + sku.Substring(4).Trim().PadLeft(10, '0'); }
  ]]></msxsl:script>
</xsl:stylesheet>
