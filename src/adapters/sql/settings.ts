import { z } from "zod";
import type { Databases } from "../../databases/index.ts";
import { field } from "../fields.ts";
import { payloadSettings } from "../soap/settings.ts";
import { actionSettings } from "../wcf/actions.ts";

export const isolations = ["readUncommitted", "readCommitted", "repeatableRead", "serializable", "snapshot"] as const;

const aboveZero = (description: string): z.ZodType<number, string | number> =>
  field.duration(description).refine((ms) => ms > 0, "Write a time above zero.");

const { bodyPath, bodyEncoding, template } = payloadSettings.shape;

const connection = {
  database: field
    .text("A name under `databases`, or an address such as `mssql://server//Orders`.")
    .meta({ binding: "Address" }),
  user: field.text("The login, if the database has none of its own.").optional().meta({ binding: "UserName" }),
  password: field.secret("Its password.").optional().meta({ binding: "Password" }),
  timeout: aboveZero("The limit for each command. Unset, it is the database's.")
    .optional()
    .meta({ binding: "sendTimeout" }),
};

const wrapper = {
  root: field
    .text("The root element around XML that the database writes.")
    .regex(/^[\p{L}_][\p{L}\d_.-]*$/u, "Write an element's name, with no prefix.")
    .optional()
    .meta({ binding: "xmlStoredProcedureRootNodeName" }),
  namespace: z
    .string()
    .optional()
    .meta({ description: "Its namespace.", binding: "xmlStoredProcedureRootNodeNamespace" }),
};

export const receiveSettings = z.strictObject({
  ...connection,
  statement: field
    .text("Gives the rows, and marks them as taken. It runs in one transaction.")
    .meta({ binding: "pollingStatement" }),
  available: field
    .text("Runs first. The statement runs only if its first cell is above zero.")
    .optional()
    .meta({ binding: "polledDataAvailableStatement" }),
  pollEvery: aboveZero("The wait between polls.").prefault("30s").meta({ binding: "pollingIntervalInSeconds" }),
  pollWhileFound: field
    .flag("Poll again at once after a poll that gave rows.")
    .default(false)
    .meta({ binding: "pollWhileDataFound" }),
  format: z
    .enum(["typed", "dataSet", "xml", "sqlXml", "value"])
    .default("typed")
    .meta({ description: "The shape of messages.", binding: "inboundOperationType" }),
  inboundId: z
    .string()
    .default("")
    .meta({ description: "Ends the namespace of `typed` messages.", binding: "InboundId" }),
  ...wrapper,
  bodyPath: bodyPath.describe("An XPath into each message. Its first match is published in the message's place."),
  bodyEncoding,
  rowsPerMessage: field.integer("Splits a poll into messages of this many rows.", 1, 1_000_000).optional(),
  isolation: z
    .enum(isolations)
    .optional()
    .describe("Unset, it is `repeatableRead` on PostgreSQL and `serializable` on SQL Server."),
  exactlyOnce: field
    .flag("Keep each poll in the table `waybill_claims` until it is stored. Otherwise a crash can repeat one.")
    .default(true),
});

export const sendSettings = z.strictObject({
  ...connection,
  ...actionSettings,
  statement: field.text("SQL of your own to run for each message, in place of an action.").optional(),
  parameters: z
    .record(z.string(), z.string())
    .optional()
    .describe("The context property that each `@parameter` of the statement takes."),
  sqlXml: field.flag("Messages are updategrams and procedure calls, as for the older SQL adapter.").default(false),
  ...wrapper,
  isolation: z
    .enum(isolations)
    .optional()
    .meta({ description: "Runs each message in a transaction at this level.", binding: "IsolationLevel" }),
  template,
  bodyPath: bodyPath.describe("An XPath into the reply. Its first match takes the reply's place."),
  bodyEncoding,
  identityInsert: field
    .flag("Insert a message's value for an identity column. Otherwise the database numbers the row.")
    .default(false)
    .meta({ binding: "allowIdentityInsert" }),
});

/** Added as the application loads. */
interface Completed {
  readonly databases?: Databases;
}

export type SqlReceiveSettings = z.output<typeof receiveSettings> & Completed;
export type SqlSendSettings = z.output<typeof sendSettings> & Completed;
export type Wrapper = Pick<SqlSendSettings, "root" | "namespace">;
