import { projectText } from "../../src/applications/test-support/memory-sources.ts";

const schema = `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:b="http://schemas.microsoft.com/BizTalk/2003"
  xmlns="urn:parts" targetNamespace="urn:parts">`;

export const partSchemas = {
  "Parts.btproj": projectText("Parts", ["Part.xsd", "Properties.xsd"]),
  "Properties.xsd": `${schema.replaceAll("urn:parts", "urn:parts:properties")}
  <xs:annotation><xs:appinfo><b:schemaInfo schema_type="property"/></xs:appinfo></xs:annotation>
  <xs:element name="Key" type="xs:string"/>
</xs:schema>`,
  "Part.xsd": `${schema}
  <xs:annotation><xs:appinfo><b:imports>
    <b:namespace prefix="p" uri="urn:parts:properties" location=".\\Properties.xsd"/>
  </b:imports></xs:appinfo></xs:annotation>
  <xs:element name="Part">
    <xs:annotation><xs:appinfo><b:properties>
      <b:property name="p:Key" xpath="/*[local-name()='Part' and namespace-uri()='urn:parts']/*[local-name()='Key' and namespace-uri()='']"/>
      <b:property distinguished="true" xpath="/*[local-name()='Part' and namespace-uri()='urn:parts']/*[local-name()='Note' and namespace-uri()='']"/>
    </b:properties></xs:appinfo></xs:annotation>
    <xs:complexType><xs:sequence>
      <xs:element name="Key" type="xs:string"/><xs:element name="Note" type="xs:string"/>
    </xs:sequence></xs:complexType>
  </xs:element>
</xs:schema>`,
};

export const part = (key: string | number) => `<p:Part xmlns:p="urn:parts"><Key>${key}</Key><Note>new</Note></p:Part>`;

/** `<key> <note>` of a part. */
export const gist = (body: string) => /<Key[^>]*>(.*)<\/Key>\s*<Note[^>]*>(.*)<\/Note>/.exec(body).slice(1).join(" ");

/** A convoy that tells `${PARTNER}` of the first and the second part of a key, each time with its own version. */
export const gathering = (version: string, port = "Out") => ({
  ...partSchemas,
  "Gather.odx": `module Parts {
  internal porttype Parcels { oneway Take { Parts.Part }; };
  internal correlationtype ByKey { Parts.Key };
  internal service Gather {
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port implements Parcels In;
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port uses Parcels ${port};
    correlation ByKey byKey;
    message Parts.Part taken;
    message Parts.Part told;
    body () {
      activate receive (In.Take, taken, initialize byKey);
      construct told { told = taken; told.Note = "opened by ${version}"; }
      send (${port}.Take, told);
      receive (In.Take, taken, byKey);
      construct told { told = taken; told.Note = "closed by ${version}"; }
      send (${port}.Take, told);
    }
  }
}`,
  "waybill.yaml": `name: gathering
receivePorts: { In: { locations: { Web: { adapter: http, route: /parts, pipeline: XMLReceive } } } }
sendPorts: { ${port}: { adapter: http, url: "\${PARTNER}/told" } }
orchestrations: { Parts.Gather: { ports: { In: In, ${port}: ${port} } } }
`,
});
