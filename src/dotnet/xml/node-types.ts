/** System.Xml.XmlNodeType. */
export const nodeTypes = {
  None: 0,
  Element: 1,
  Attribute: 2,
  Text: 3,
  CDATA: 4,
  EntityReference: 5,
  Entity: 6,
  ProcessingInstruction: 7,
  Comment: 8,
  Document: 9,
  DocumentType: 10,
  DocumentFragment: 11,
  Notation: 12,
  Whitespace: 13,
  SignificantWhitespace: 14,
  EndElement: 15,
  EndEntity: 16,
  XmlDeclaration: 17,
} as const;

export const classNames: ReadonlyMap<number, string> = new Map([
  [nodeTypes.Element, "XmlElement"],
  [nodeTypes.Attribute, "XmlAttribute"],
  [nodeTypes.Text, "XmlText"],
  [nodeTypes.CDATA, "XmlCDataSection"],
  [nodeTypes.ProcessingInstruction, "XmlProcessingInstruction"],
  [nodeTypes.Comment, "XmlComment"],
  [nodeTypes.Document, "XmlDocument"],
  [nodeTypes.DocumentFragment, "XmlDocumentFragment"],
  [nodeTypes.Whitespace, "XmlWhitespace"],
  [nodeTypes.XmlDeclaration, "XmlDeclaration"],
]);

/** The `Name` of the nodes that have none in XML. */
export const fixedNames: ReadonlyMap<number, string> = new Map([
  [nodeTypes.Text, "#text"],
  [nodeTypes.CDATA, "#cdata-section"],
  [nodeTypes.Comment, "#comment"],
  [nodeTypes.Document, "#document"],
  [nodeTypes.DocumentFragment, "#document-fragment"],
  [nodeTypes.Whitespace, "#whitespace"],
  [nodeTypes.XmlDeclaration, "xml"],
]);
