import { z } from "zod";
import { field } from "../../adapters/index.ts";
import { alertSchema, subscribersSchema } from "./alert-schema.ts";
import { bamSchema } from "../../bam/index.ts";
import { databaseSchema } from "./database-schema.ts";
import { partySchema } from "../../parties/index.ts";
import { profileSchema } from "../seeds/profile-schema.ts";
import { scheduleSchema } from "./schedule-schema.ts";

export const defaultHost = "default";

const state = z
  .enum(["started", "stopped", "unenlisted"])
  .default("started")
  .describe("When `stopped` its messages wait. When `unenlisted` it subscribes to none.");
const description = z.string().optional().describe("A note for people.");
const filter = z.string().optional().describe('The messages that it subscribes to, such as `Region == "EU"`.');
// Not `host`, which stands beside it as the server of an adapter such as SFTP.
const runOn = field.text("The host that runs it. Without one, the adapter's handler or else `default`.").optional();
const adapter = field.text("The adapter, such as `file` or `http`. Its own settings stand beside this key.").optional();

function named<T extends z.ZodType>(entry: T, text: string): z.ZodOptional<z.ZodRecord<z.ZodString, T>> {
  return z.record(z.string(), entry).optional().describe(text);
}

const pipelineChoice = z.union([z.string().min(1), z.array(z.unknown())], {
  error: "Write the name of a pipeline, the path of a .btp file, or a list of components.",
});

/** The shape is the same for receive locations and send ports; only which pipeline receives differs. */
function pipelines(main: string, reply: string): typeof pipelineKeys {
  return {
    ...pipelineKeys,
    pipeline: pipelineKeys.pipeline.describe(
      `A pipeline's name, a .btp file or a list of components. Without one, ${main}.`,
    ),
    replyPipeline: pipelineKeys.replyPipeline.describe(
      `The same for replies, on a two-way port. Without one, ${reply}.`,
    ),
  };
}

const pipelineKeys = {
  pipeline: pipelineChoice.optional(),
  pipelineSettings: named(z.unknown(), "Settings of its components for this use, such as `preserveBom: false`."),
  pipelineData: z.string().optional().describe("Such settings as a binding file holds them."),
  replyPipeline: pipelineChoice.optional(),
  replyPipelineSettings: named(z.unknown(), "As `pipelineSettings`."),
  replyPipelineData: z.string().optional().describe("As `pipelineData`."),
};

const portKeys = {
  description,
  twoWay: field.flag("Each message is answered by a reply.").prefault(false),
  maps: z
    .array(z.string())
    .optional()
    .describe("Maps by name, path or .NET name. The one for the message's type runs."),
  replyMaps: z.array(z.string()).optional().describe("The same for replies, on a two-way port."),
  routeFailedMessages: field
    .flag("Publish a failed message with `ErrorReport` properties, instead of suspending it.")
    .prefault(false),
  trackBodies: field.flag("Keep bodies after delivery, for as long as tracking is kept.").prefault(false),
  trackProperties: field.flag("[Track](tracking.md) written properties as well as promoted ones.").prefault(false),
};

export const locationSchema = z.strictObject({
  description,
  adapter,
  enabled: field.flag("It takes input.").prefault(true),
  runOn,
  ...pipelines("PassThruReceive", "PassThruTransmit"),
  ordered: field.flag("Publish one message at a time, in the source's order.").prefault(false),
  issueTickets: field
    .flag("Give each message from an authenticated user an SSO ticket. It needs a trusted host.")
    .prefault(false),
  schedule: scheduleSchema.optional().describe("When it takes input."),
});

export const receivePortSchema = z.strictObject({
  ...portKeys,
  unknownSenders: z
    .enum(["accept", "drop", "suspend"])
    .default("accept")
    .describe("What becomes of a message whose sender is no [party](parties.md)."),
  locations: named(locationSchema, "Its receive locations, by name."),
});

export const transportSchema = z.strictObject({
  adapter,
  affiliateApplication: field
    .text("Log in with the account that each message's sender has in this [SSO application](secrets.md#tickets).")
    .optional(),
  retry: z
    .strictObject({
      count: field.integer("How often a failed send is tried again.", 0, 1_000).prefault(3),
      interval: field.duration("The wait between attempts.").prefault("5m"),
    })
    .prefault({}),
  schedule: scheduleSchema.optional().describe("When it sends. At other times messages wait, and use no retries."),
});

const orderingSchema = z.strictObject({
  by: field.text("Keep order for each value of this property, rather than across the port.").optional(),
  stopOnFailure: field.flag("A message that finally fails holds up those behind it.").prefault(true),
});

export const sendPortSchema = z.strictObject({
  ...portKeys,
  filter,
  state,
  runOn,
  ...transportSchema.shape,
  dynamic: field.flag("Send to each message's `BTS.OutboundTransportLocation`. It takes no `adapter`.").prefault(false),
  adapters: z
    .record(
      z.string(),
      z.looseObject({ password: field.secret("").optional(), passphrase: field.secret("").optional() }),
    )
    .optional()
    .describe("On a dynamic port, settings for each adapter, such as `smtp: { host: … }`. They win over a message's."),
  backup: transportSchema.optional().describe("The transport that takes over when the retries have run out."),
  ...pipelines("PassThruTransmit", "PassThruReceive"),
  ordered: z
    .union([field.flag(""), orderingSchema], { error: "Write true, false, or `{ by: <property> }`." })
    .prefault(false)
    .describe("Send one message at a time, in the order of publication."),
  priority: field.integer("From 1 (first) to 10.", 1, 10).prefault(5),
  concurrency: field.integer("How many messages one node sends at once.", 1, 10_000).prefault(64),
});

export const groupSchema = z.strictObject({
  description,
  filter,
  state,
  members: z.array(z.string()).default([]).describe("The names of the send ports that each get its messages."),
});

export const messageSchema = z.strictObject({
  description,
  type: field.text("Its message type. For XML that is `namespace#Root`.").optional(),
  schema: field.text("An .xsd file, or a JSON Schema.").optional(),
  root: field.text("Which root of the .xsd, if it has several.").optional(),
  format: z.enum(["xml", "json"]).optional().describe("Without one, `json` with a JSON Schema and otherwise `xml`."),
  promote: named(
    z.union(
      [
        z.string(),
        z.strictObject({
          path: field.text("The path of the field. Steps match by local name."),
          type: z.enum(["text", "number", "boolean", "dateTime"]).optional().describe("How filters compare it."),
        }),
      ],
      { error: "Write the path of a field, or `{ path, type }`." },
    ),
    "The properties that filters can test, each with the path of its field.",
  ),
});

export const mapSchema = z.strictObject({
  description,
  file: field.text("A TypeScript module, an XSLT 1.0 stylesheet or a .btm."),
  from: field.text("What it takes: a name under `messages`, or a schema's .NET name. A .btm knows its own.").optional(),
  to: field.text("What it gives, in the same way.").optional(),
});

export const moduleSchema = z.string().min(1);

export const hostSchema = z.strictObject({
  isolated: field.flag("It runs web receive locations and nothing else.").prefault(false),
  trusted: field.flag("It may publish a message under its sender's party and user.").prefault(false),
});

export const handlerSchema = z.strictObject({
  receive: field.text("The host of the adapter's receive locations, unless they name one.").optional(),
  send: field.text("The host of its send ports, unless they name one.").optional(),
});

export const orchestrationSchema = z.strictObject({
  description,
  file: field.text("Its TypeScript module or .bpel file. An .odx needs none, as it is found by its name.").optional(),
  state: state.describe("When `stopped` its instances wait. When `unenlisted` no message starts one."),
  runOn: field.text("The host that runs it. Without one, `default`.").optional(),
  ports: named(z.string().min(1), "For each of its ports, the name of a receive port, a send port or a group."),
  maxInstances: field.integer("Further instances wait to start until one has ended.", 1, 1_000_000_000).optional(),
  breakpoints: z.array(z.string()).default([]).describe("The names of shapes before which an instance is suspended."),
});

const positive = (quantity: ReturnType<typeof field.size>): typeof quantity =>
  quantity.refine((value) => value > 0, "must be more than 0").describe(quantity.description ?? "");

const plainValue = z.union([z.string(), z.number(), z.boolean()], { error: "Write a text, a number, true or false." });

/** The keys that are not lists of named things. */
export const generalSchema = z.strictObject({
  name: field.text("The application's name. Without one, that in its bindings or else its folder's.").optional(),
  description,
  references: named(
    z.strictObject({
      folder: field.text("Where its source is, for as long as it is not deployed.").optional(),
    }),
    "The applications whose schemas, maps, pipelines and ports this one uses, by name.",
  ),
  settings: named(
    plainValue,
    "Values that C# reads through `ConfigurationManager`, as `AppSettings` or `ConnectionStrings`.",
  ),
  sso: named(
    z.record(z.string(), plainValue),
    "Settings for the SSO configuration store, by SSO application. Those in the store itself win.",
  ),
  profile: profileSchema.optional().describe("What [seed packages](parties.md#seed-packages) tell your partners."),
  alertSubscribers: subscribersSchema.optional(),
  limits: z
    .strictObject({
      bodyBytes: positive(field.size("The largest body.")).prefault("4GB"),
      httpBodyBytes: positive(field.size("The largest body over HTTP.")).prefault("256MB"),
      treeBytes: positive(field.size("The largest document to be mapped or validated.")).prefault("256MB"),
      xmlDepth: field.integer("The deepest nesting of XML elements.", 1, 1_000_000).prefault(1_000),
      entityBytes: field.size("All the text that one document's entities may expand to.").prefault("10MB"),
      userCodeMs: positive(field.duration("The longest call of a map, script or component.")).prefault("60s"),
      userCodeBytes: positive(field.size("The memory of a process that runs maps, scripts and components.")).prefault(
        "3GB",
      ),
    })
    .prefault({}),
  tracking: z
    .strictObject({ keep: field.duration("How long events and tracked bodies are kept.").prefault("7d") })
    .prefault({}),
  throttling: z
    .strictObject({
      uncommittedMessages: field
        .integer("A node pushes back on its sources while this many messages wait for a commit.", 1, 10_000_000)
        .prefault(10_000),
      memoryBytes: positive(
        field.size("Or while it uses this much memory. Without it, 80% of what it may use."),
      ).optional(),
      freeDiskBytes: field.size("Or while less than this is free beside the store or the spool.").prefault("64MB"),
    })
    .prefault({}),
});

/** All of waybill.yaml. The loader checks each named thing by itself, so that one fault hides no other. */
export const applicationSchema = z.strictObject({
  ...generalSchema.shape,
  messages: named(messageSchema, "Message types, by name."),
  receivePorts: named(receivePortSchema, "Receive ports, by name."),
  sendPorts: named(sendPortSchema, "Send ports, by name."),
  sendPortGroups: named(groupSchema, "Send port groups, by name."),
  maps: named(mapSchema, "Maps, by name. One with the .NET name of a .btm replaces it on every port."),
  components: named(
    moduleSchema,
    "Modules with pipeline components, by their name or the .NET class that they stand in for.",
  ),
  standIns: named(
    moduleSchema,
    "Modules for maps and orchestrations to call, by the .NET class or the functoid id that they stand in for.",
  ),
  adapters: named(moduleSchema, "Modules with adapters of your own, by the name that `adapter` is to take."),
  databases: named(databaseSchema, "[Databases](databases.md) for ports, maps, rules and C#, by name."),
  parties: named(partySchema, "[Parties](parties.md), by name."),
  alerts: named(alertSchema, "[Alerts](alerts.md), by name."),
  bam: bamSchema.optional().describe("[Activities and their views](bam.md)."),
  hosts: named(hostSchema, "Hosts, by name. `default` always exists."),
  handlers: named(handlerSchema, "The hosts that each adapter runs in, by the adapter's name."),
  orchestrations: named(orchestrationSchema, "The orchestrations that run, by .NET name."),
});

export type PipelineSettings = z.output<z.ZodObject<typeof pipelineKeys>>;
export type TransportSettings = z.output<typeof transportSchema>;
export type SendPortSettings = z.output<typeof sendPortSchema>;
