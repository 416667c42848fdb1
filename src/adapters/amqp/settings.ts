import { z } from "zod";
import { field } from "../fields.ts";
import { tlsField } from "../remote/settings.ts";

const shortText = (description: string): z.ZodString =>
  field.text(description).refine((text) => Buffer.byteLength(text) <= 255, "Write at most 255 bytes.");

const connection = {
  url: field
    .text("The broker: `amqp://host:port/vhost`, or `amqps://` for TLS.")
    .refine(
      (url) => /^amqps?:\/\/[^/]/i.test(url) && URL.canParse(url),
      "Write a URL that starts with amqp:// or amqps://.",
    ),
  user: field.text("The login, unless it is in the URL.").optional(),
  password: field.secret("Its password.").optional(),
  tls: tlsField,
  timeout: field
    .duration("The limit for connecting, and for the broker to confirm a message.")
    .refine((ms) => ms > 0, "Write a time above zero.")
    .prefault("30s"),
  declare: field.flag("Make the queue, durable, if it is missing.").default(true),
};

export const receiveSettings = z.strictObject({
  ...connection,
  queue: shortText("The queue to take from."),
  exchange: shortText("An exchange to bind the queue to.").optional(),
  routingKeys: z.array(z.string()).min(1).default(["#"]).describe("The keys or patterns to bind it with."),
  prefetch: field.integer("How many messages may be on their way at once.", 1, 65_535).prefault(256),
  rememberIdsFor: field.duration("How long a message that the broker delivers again is recognised.").prefault("1d"),
});

export const sendSettings = z.strictObject({
  ...connection,
  queue: shortText("The queue to send to.").optional(),
  exchange: shortText("An exchange to publish to, in place of a queue.").optional(),
  routingKey: shortText("The key to publish with. `AMQP.OutboundRoutingKey` in the context beats it.").optional(),
  contentType: shortText("Unset, it is the message's own.").optional(),
  headers: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe("Headers for each message."),
  priority: field.integer("For a queue that has priorities.", 0, 255).optional(),
  expireAfter: field.duration("The broker drops a message that has waited this long.").optional(),
});

export type AmqpReceiveSettings = z.output<typeof receiveSettings>;
export type AmqpSendSettings = z.output<typeof sendSettings>;
export type ConnectionSettings = z.output<z.ZodObject<typeof connection>>;
