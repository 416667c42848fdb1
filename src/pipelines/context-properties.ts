import { propertyKey, systemProperties, type PropertyDefinition, type PropertyType } from "../messages/index.ts";
import type { SchemaCatalog, SchemaProperty } from "../schemas/index.ts";

/** A context property, as .NET code names it. */
export interface Property extends PropertyDefinition {
  /** Its XSD type. Undefined for an adapter's property whose type we do not know, which takes any and reads as text. */
  readonly builtIn: string | undefined;
  readonly base?: SchemaProperty["base"];
}

const biztalk = "http://schemas.microsoft.com/BizTalk";
/** BizTalk's property schemas, by their .NET namespace. Those with no address are their own prefix in a key. */
const families: ReadonlyMap<string, string | undefined> = new Map([
  ..."FILE FTP SFTP HTTP SMTP POP3 MIME SOAP WCF XMLNORM".split(" ").map((prefix) => [prefix, undefined] as const),
  ["SBMessaging", `${biztalk}/2012/Adapter/BrokeredMessage-properties`],
  ["MSMQ", `${biztalk}/2003/msmq-properties`],
  ["MQSeries", `${biztalk}/2003/mqs-properties`],
  ["SQL", `${biztalk}/2003/sql-properties`],
  ["WSS", `${biztalk}/2006/WindowsSharePointServices-properties`],
  ["MessageTracking", `${biztalk}/2003/messagetracking-properties`],
  ["EDI", "http://schemas.microsoft.com/Edi/PropertySchema"],
  ["EdiIntAS", `${biztalk}/2006/as2-properties`],
]);

/** Those that `systemProperties` lacks, or whose type is not text. */
const namesByType: Readonly<Record<string, string>> = {
  string: `BTS.PartnerService BTS.PartnerPort BTS.FaultName BTS.SOAPAction BTS.SignatureCertificate BTS.EncryptionCert
    BTS.SPTransportBackupID BTS.ReceivePipelineID BTS.SendPipelineConfig BTS.ReceivePipelineConfig
    BTS.SendPipelineResponseConfig BTS.ReceivePipelineResponseConfig BTS.ReceiveInstanceID BTS.TransmitInstanceID
    BTS.OutboundTransportCLSID BTS.ActivityIdentity BTS.MessageDestination BTS.ReqRespTransmitPipelineID
    MIME.FileName MIME.ContentID MIME.ContentDescription MIME.ContentLocation MIME.ContentTransferEncoding`,
  int: `BTS.ActualRetryCount FILE.CopyMode SMTP.SMTPAuthenticate SMTP.MessagePartsAttachments SFTP.Port HTTP.RequestTimeout
    HTTP.ResponseStatusCode WCF.MaxReceivedMessageSize MQSeries.WaitInterval MSMQ.Priority`,
  boolean: `BTS.IsDynamicSend BTS.IsRequestResponse BTS.IsSolicitResponse BTS.WasSolicitResponse BTS.LastInterchangeMessage
    BTS.SuppressRoutingFailureDiagnosticInfo BTS.SuspendMessageOnRoutingFailure BTS.LoopBack BTS.IsReliable
    FILE.AllowCacheOnWrite FILE.UseTempFileOnWrite FTP.PassiveMode SMTP.DeliveryReceipt SMTP.ReadReceipt
    FTP.UseSsl FTP.UseDataProtection FTP.AppendIfExists FTP.AllocateStorage SMTP.EnableSsl
    SFTP.AppendIfExists SFTP.AccessAnyServerHostKey WCF.IsFault WCF.UseSSO
    WCF.PropagateFaultMessage WCF.EnableTransaction XMLNORM.AddXMLDeclaration XMLNORM.AllowUnrecognizedMessage
    EDI.ToBeRouted EDI.ToBeBatched EDI.BatchElementValidationFailure`,
  dateTime: "MessageTracking.AdapterReceiveCompleteTime MessageTracking.AdapterReceiveBeginTime",
};

const builtInsByType: Readonly<Record<PropertyType, string>> = {
  text: "string",
  number: "int",
  boolean: "boolean",
  dateTime: "dateTime",
};

function ofBizTalk(name: string, builtIn: string | undefined): Property {
  const [family = "", local = ""] = name.split(".");
  const namespace = families.get(family);
  const type = (Object.keys(builtInsByType) as PropertyType[]).find((each) => builtInsByType[each] === builtIn);
  return { key: namespace ? propertyKey(namespace, local) : name, type: type ?? "text", builtIn };
}

/** The context properties of an application, by their .NET names. */
export class ContextProperties {
  readonly #catalog: SchemaCatalog;
  readonly #byKey: ReadonlyMap<string, Property>;
  readonly #known = new Map<string, Property>();

  constructor(catalog: SchemaCatalog) {
    this.#catalog = catalog;
    for (const [builtIn, names] of Object.entries(namesByType))
      for (const name of names.split(/\s+/)) this.#known.set(name, ofBizTalk(name, builtIn));
    for (const property of systemProperties)
      if (!property.key.includes("#"))
        this.#known.set(property.key, { ...property, builtIn: builtInsByType[property.type] });
    for (const property of catalog.properties) if (property.dotNetName) this.#known.set(property.dotNetName, property);
    this.#byKey = new Map([...this.#known.values(), ...catalog.properties].map((property) => [property.key, property]));
  }

  get names(): Iterable<string> {
    return this.#known.keys();
  }

  byKey(key: string): Property | undefined {
    return this.#byKey.get(key);
  }

  /** Where several schemas define the name, the one nearest to the file `from` wins. */
  find(name: string, from?: string): Property | undefined {
    const nearest = from !== undefined && this.#known.has(name) && this.#catalog.property(name, from);
    if (nearest) return nearest;
    const isAdapters = /^\w+\.\w+$/.test(name) && families.has(name.split(".")[0]!);
    return this.#known.get(name) ?? (isAdapters ? ofBizTalk(name, undefined) : undefined);
  }
}
