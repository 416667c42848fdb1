import type { PropertyDefinition, PropertyType } from "./property-keys.ts";
import { webServiceProperties } from "./web-service-properties.ts";

/** A property that Waybill itself sets or reads. */
export interface SystemProperty extends PropertyDefinition {
  /** Whether Waybill ever promotes it, so that a filter on it can match without help from a schema or component. */
  readonly promoted: boolean;
}

function define(prefix: string, type: PropertyType, promoted: boolean, names: string): SystemProperty[] {
  return names.split(/\s+/).map((name) => ({ key: `${prefix}.${name}`, type, promoted }));
}

export const systemProperties: readonly SystemProperty[] = [
  ...define(
    "BTS",
    "text",
    true,
    `MessageType SchemaStrongName ReceivePortName ReceivePortID InboundTransportLocation InboundTransportType
     SourcePartyID SourceParty SPID SPName SPGroupID SPTransportID EpmRRCorrelationToken CorrelationToken Operation
     AckType AckID AckOwnerID AckSendPortID AckSendPortName AckOutboundTransportLocation
     AckReceivePortID AckReceivePortName AckInboundTransportLocation AckFailureCode`,
  ),
  ...define("BTS", "number", true, "AckFailureCategory"),
  ...define("BTS", "boolean", true, "RouteDirectToTP"),
  ...define(
    "BTS",
    "text",
    false,
    `MessageID InterchangeID ReceiveLocationName SourcePartyQualifier DestinationParty
     DestinationPartyQualifier OutboundTransportLocation OutboundTransportType AckDescription WindowsUser
     SignatureCertificate`,
  ),
  ...define("BTS", "number", false, "InterchangeSequenceNumber RetryCount RetryInterval"),
  ...define("BTS", "boolean", false, "AckRequired SuspendAsNonResumable SuspendMessageOnMappingFailure"),
  ...define(
    "ErrorReport",
    "text",
    true,
    `ErrorType FailureCode MessageType RoutingFailureReportID ReceivePortName InboundTransportLocation SendPortName
     OutboundTransportLocation FailureMessageID FailureInstanceID FailureAdapter`,
  ),
  ...define("ErrorReport", "number", true, "FailureCategory"),
  ...define("ErrorReport", "dateTime", true, "FailureTime"),
  ...define("ErrorReport", "text", false, "Description"),
  ...define("FILE", "text", false, "ReceivedFileName"),
  ...define("HTTP", "text", false, "InboundHttpHeaders UserHttpHeaders"),
  ...define("HTTP", "number", false, "ResponseStatusCode"),
  ...define("FILE", "number", false, "CopyMode"),
  ...define("FILE", "dateTime", false, "FileCreationTime"),
  ...define(
    "XMLNORM",
    "text",
    false,
    `SourceCharset TargetCharset DocumentSpecName EnvelopeSpecName HeaderSpecName TrailerSpecName FlatFileHeaderDocument
     ProcessingInstruction`,
  ),
  ...define("XMLNORM", "number", false, "ProcessingInstructionOption"),
  ...define("XMLNORM", "boolean", false, "AllowUnrecognizedMessage AddXMLDeclaration PromotePropertiesOnly"),
  ...define("MIME", "text", false, "FileName ContentID ContentDescription ContentLocation ContentTransferEncoding"),
  ...define("MIME", "boolean", false, "IsMIMEEncoded IsMultipartRelated"),
  ...webServiceProperties.flatMap((family) => define(...family)),
  { key: "WCF.ProxyPassword", type: "text", promoted: false, sensitive: true },
  ...define("FTP", "text", true, "ReceivedFileName"),
  ...define("SFTP", "text", true, "ReceivedFileName"),
  ...define("POP3", "text", true, "Subject From To CC ReplyTo Date DispositionNotificationTo"),
  ...define("POP3", "text", false, "Headers"),
  ...define("SMTP", "text", false, "From CC Subject SMTPHost EmailBodyText EmailBodyFile Attachments"),
  ...define("SMTP", "dateTime", false, "ReplyBy"),
  ...["SFTP.Password", "SFTP.PrivateKeyPassword", "SFTP.ProxyPassword"].map((key): SystemProperty => ({
    key,
    type: "text",
    promoted: false,
    sensitive: true,
  })),
  ...define("AMQP", "text", true, "RoutingKey MessageId CorrelationId ReplyTo Type"),
  ...define("AMQP", "text", false, "Headers OutboundRoutingKey"),
  ...define("Schedule", "dateTime", false, "DueAt"),
  ...define("ZIP", "text", false, "EntryName"),
  ...["HTTP", "FILE", "FTP", "SMTP", "SOAP", "WCF"].map((prefix): SystemProperty => ({
    key: `${prefix}.Password`,
    type: "text",
    promoted: false,
    sensitive: true,
  })),
  { key: "BTS.SSOTicket", type: "text", promoted: false, sensitive: true },
];
