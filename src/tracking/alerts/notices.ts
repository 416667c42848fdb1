import { bodyOf, Context, type Message } from "../../messages/index.ts";
import { durationText, type Alert, type Recipient } from "./alert.ts";
import type { Incident } from "./stored-alerts.ts";

export type News = "raised" | "cleared";

/** A message for any send port: a mail takes its subject and text from the context, and anything else sends the JSON. */
export function noticeOf(alert: Alert, incident: Incident, news: News, { address }: Recipient): Message {
  const { name, description } = alert;
  const { id, subject, summary, items, raisedAt } = incident;
  const clearedAt = news === "cleared" ? incident.clearedAt : null;
  const title = clearedAt === null ? name : `Cleared: ${name}`;
  const told =
    clearedAt === null ? summary : `It is over, after ${durationText(clearedAt - raisedAt)}. It was: ${summary}`;
  const values = items === null ? undefined : (JSON.parse(items) as Record<string, unknown>);
  const notice = {
    alert: name,
    status: news,
    incident: id,
    subject,
    description,
    values,
    raisedAt: new Date(raisedAt),
    clearedAt: clearedAt === null ? null : new Date(clearedAt),
    text: `${title}. ${told}`,
  };
  const lines = Object.entries(values ?? {}).map(([item, value]) => `${item}: ${JSON.stringify(value)}`);
  const mail = [told, description, lines.join("\n"), `Raised at ${notice.raisedAt.toISOString()}. Incident ${id}.`];
  const context = new Context()
    .write("SMTP.Subject", title)
    .write("SMTP.EmailBodyText", mail.filter(Boolean).join("\n\n"));
  if (address !== undefined) context.write("BTS.OutboundTransportLocation", address);
  return { context, parts: [{ name: "body", body: bodyOf(JSON.stringify(notice)), contentType: "application/json" }] };
}
