<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:waybill:soak">
  <xsl:template match="/">
    <Order>
      <xsl:for-each select="*/Order/*">
        <xsl:element name="{local-name()}"><xsl:value-of select="." /></xsl:element>
      </xsl:for-each>
      <Terms>usual</Terms>
      <Status>new</Status>
    </Order>
  </xsl:template>
</xsl:stylesheet>
