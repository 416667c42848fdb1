<!-- Direct links and a loop, as BizTalk's mapper writes them. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:s0="urn:waybill:bench" xmlns:ns0="urn:waybill:invoice" exclude-result-prefixes="s0">
  <xsl:output omit-xml-declaration="yes" method="xml" version="1.0" />
  <xsl:template match="/">
    <xsl:apply-templates select="/s0:Order" />
  </xsl:template>
  <xsl:template match="/s0:Order">
    <ns0:Invoice>
      <Number><xsl:value-of select="s0:Id/text()" /></Number>
      <xsl:if test="s0:Customer">
        <BillTo><xsl:value-of select="s0:Customer/text()" /></BillTo>
      </xsl:if>
      <xsl:for-each select="s0:Lines">
        <xsl:for-each select="s0:Line">
          <xsl:variable name="v1" select="position()" />
          <Item>
            <xsl:attribute name="number"><xsl:value-of select="$v1" /></xsl:attribute>
            <Code><xsl:value-of select="s0:Sku/text()" /></Code>
            <Count><xsl:value-of select="*[local-name()='Quantity' and namespace-uri()='urn:waybill:bench']/text()" /></Count>
            <Region><xsl:value-of select="../../s0:Region/text()" /></Region>
          </Item>
        </xsl:for-each>
      </xsl:for-each>
    </ns0:Invoice>
  </xsl:template>
</xsl:stylesheet>
