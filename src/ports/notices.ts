import { hash } from "node:crypto";
import type { Failure } from "../messagebox/index.ts";
import { bodyOf, parseScalar, type Context, type Message, promoteOrWrite } from "../messages/index.ts";
import { escapeText } from "../xml/index.ts";
import { guidOf } from "./port-properties.ts";

/** The port at which something happened to a message. */
export interface Scene {
  readonly direction: "inbound" | "outbound";
  readonly port: string;
  readonly address: string | undefined;
  readonly adapter: string | undefined;
}

export interface FailedMessage {
  readonly id: string;
  readonly instanceId: string;
  readonly message: Message;
  readonly failure: Failure;
  readonly at: number;
  /** The report on a routing failure. */
  readonly reportId?: string | undefined;
}

const failedAtKey = "Waybill.FailedAt";
const failureCategory = 0;

/** BizTalk's own code where it is well known, and otherwise one that is stable for our error's code. */
function failureCodeOf({ code }: Failure): string {
  return code === "routing.no-subscriber" ? "0xc0c01680" : `0xe${hash("sha256", code).slice(0, 7)}`;
}

/** The message that failed-message routing publishes, or undefined if it would only go round again. */
export function errorMessage(failed: FailedMessage, scene: Scene): Message | undefined {
  const original = failed.message.context;
  const place = `${scene.direction}:${scene.port}`;
  const earlier = [original.read(failedAtKey) ?? []].flat();
  if (earlier.includes(place)) return undefined;

  const context = original.demoted().write(failedAtKey, [...earlier, place]);
  for (const key of context.written.keys()) if (key.startsWith("ErrorReport.")) context.remove(key);
  context
    .promote("ErrorReport.ErrorType", "FailedMessage")
    .promote("ErrorReport.FailureCode", failureCodeOf(failed.failure))
    .promote("ErrorReport.FailureCategory", failureCategory)
    .promote("ErrorReport.FailureTime", parseScalar(new Date(failed.at).toISOString(), "dateTime")!)
    .promote("ErrorReport.FailureMessageID", failed.id)
    .promote("ErrorReport.FailureInstanceID", failed.instanceId)
    .write("ErrorReport.Description", failed.failure.reason);
  const [portKey, addressKey] =
    scene.direction === "inbound"
      ? ["ReceivePortName", "InboundTransportLocation"]
      : ["SendPortName", "OutboundTransportLocation"];
  promoteKnown(context, "ErrorReport.", {
    [portKey]: scene.port,
    [addressKey]: scene.address,
    FailureAdapter: scene.adapter,
    MessageType: original.text("BTS.MessageType"),
    RoutingFailureReportID: failed.reportId,
  });
  return { context, parts: failed.message.parts };
}

/** The ACK of a send, or with a failure its NACK. */
export function acknowledgement(
  sent: Pick<FailedMessage, "id" | "instanceId" | "message">,
  scene: Scene,
  failure?: Failure,
): Message {
  const original = sent.message.context;
  const context = original.demoted().remove("BTS.AckRequired").remove("BTS.MessageType");
  promoteKnown(context, "BTS.", {
    AckType: failure ? "NACK" : "ACK",
    AckID: sent.id,
    AckOwnerID: sent.instanceId,
    AckSendPortID: guidOf("send port", scene.port),
    AckSendPortName: scene.port,
    AckOutboundTransportLocation: scene.address,
    AckReceivePortID: original.text("BTS.ReceivePortID"),
    AckReceivePortName: original.text("BTS.ReceivePortName"),
    AckInboundTransportLocation: original.text("BTS.InboundTransportLocation"),
    CorrelationToken: original.text("BTS.CorrelationToken"),
  });
  if (!failure) return { context, parts: [] };
  context
    .promote("BTS.AckFailureCode", failureCodeOf(failure))
    .promote("BTS.AckFailureCategory", failureCategory)
    .write("BTS.AckDescription", failure.reason);
  const body = bodyOf(nackFault(sent.id, scene, failure));
  return { context, parts: [{ name: "body", body, contentType: "text/xml", charset: "utf-8" }] };
}

function nackFault(id: string, scene: Scene, failure: Failure): string {
  // A reason may quote a partner's bytes, and XML cannot hold control characters even escaped.
  const text = (value: string): string => escapeText(value.replace(/\p{Cc}/gu, " "));
  return (
    '<SOAP:Envelope xmlns:SOAP="http://schemas.xmlsoap.org/soap/envelope/"><SOAP:Body><SOAP:Fault>' +
    "<faultcode>SOAP:Server</faultcode><faultstring>The message could not be delivered.</faultstring>" +
    `<faultactor>${text(scene.address ?? scene.port)}</faultactor><detail>` +
    '<ns0:NACK Type="NACK" xmlns:ns0="http://schema.microsoft.com/BizTalk/2003/NACKMessage.xsd">' +
    `<NAckID>{${id.toUpperCase()}}</NAckID><ErrorCode>${failureCodeOf(failure)}</ErrorCode>` +
    `<ErrorCategory>${failureCategory}</ErrorCategory><ErrorDescription>${text(failure.reason)}</ErrorDescription>` +
    "</ns0:NACK></detail></SOAP:Fault></SOAP:Body></SOAP:Envelope>"
  );
}

function promoteKnown(context: Context, prefix: string, values: Readonly<Record<string, string | undefined>>): void {
  for (const [name, value] of Object.entries(values)) promoteOrWrite(context, prefix + name, value);
}
