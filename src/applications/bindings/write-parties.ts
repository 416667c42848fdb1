import type { Party } from "../../parties/index.ts";
import type { XmlWriter } from "../../xml/index.ts";

/** The format has room for one certificate. */
export function writeParties(xml: XmlWriter, parties: readonly Party[]): void {
  xml.start("PartyCollection");
  for (const { name, aliases, certificates, sendPorts } of parties) {
    xml.start("Party", { Name: name });
    if (certificates.length > 0) xml.start("SignatureCert", { ThumbPrint: certificates[0] }).end();
    xml.start("Aliases");
    for (const [qualifier, values] of Object.entries(aliases))
      for (const value of values)
        xml.start("PartyAlias", { Name: qualifier, Qualifier: qualifier, Value: value }).end();
    xml.end().start("SendPorts");
    for (const port of sendPorts) xml.start("SendPortRef", { Name: port }).end();
    xml.end().end();
  }
  xml.end();
}
