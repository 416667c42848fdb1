<!-- Copies everything through templates, and changes one element. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:o="urn:waybill:bench">
  <xsl:template match="@* | node()">
    <xsl:copy><xsl:apply-templates select="@* | node()" /></xsl:copy>
  </xsl:template>
  <xsl:template match="o:Line/o:Sku">
    <xsl:copy><xsl:value-of select="substring-after(., '-')" /></xsl:copy>
  </xsl:template>
</xsl:stylesheet>
