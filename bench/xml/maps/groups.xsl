<!-- Groups by a key, sorts and sums. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:o="urn:waybill:bench" exclude-result-prefixes="o">
  <xsl:key name="byQuantity" match="o:Line" use="o:Quantity" />
  <xsl:template match="/">
    <Groups>
      <xsl:for-each select="//o:Line[generate-id() = generate-id(key('byQuantity', o:Quantity)[1])]">
        <xsl:sort select="o:Quantity" data-type="number" />
        <xsl:variable name="lines" select="key('byQuantity', o:Quantity)" />
        <Group quantity="{o:Quantity}" total="{format-number(sum($lines/o:Price), '0.00')}">
          <xsl:for-each select="$lines">
            <Sku><xsl:value-of select="o:Sku" /></Sku>
          </xsl:for-each>
        </Group>
      </xsl:for-each>
    </Groups>
  </xsl:template>
</xsl:stylesheet>
