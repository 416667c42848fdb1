<!-- Text output, arithmetic, a named template and string functions. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:o="urn:waybill:bench">
  <xsl:output method="text" />
  <xsl:template match="/">
    <xsl:for-each select="o:Order/o:Lines/o:Line">
      <xsl:value-of select="concat(/o:Order/o:Id, ';', translate(o:Sku, 'SKU-', 'sku'), ';')" />
      <xsl:call-template name="money">
        <xsl:with-param name="amount" select="o:Quantity * o:Price" />
      </xsl:call-template>
      <xsl:text>&#10;</xsl:text>
    </xsl:for-each>
  </xsl:template>
  <xsl:template name="money">
    <xsl:param name="amount" />
    <xsl:value-of select="format-number($amount, '#,##0.00')" />
  </xsl:template>
</xsl:stylesheet>
