import { hasCode, sleep, type SqlParameter } from "../../base/index.ts";
import { parametersIn, type Database, type Session } from "../../databases/index.ts";
import { bodyOf, Context, readBody, type Message, type Part } from "../../messages/index.ts";
import { decodeText, detectXmlEncoding, parseElement } from "../../xml/index.ts";
import type { AdapterServices, Outgoing, Sender } from "../adapter.ts";
import { refuseMessage } from "../send-failure.ts";
import { partOf, Template } from "../soap/placement.ts";
import type { Reading } from "../soap/xml-copies.ts";
import { actionFor } from "../wcf/actions.ts";
import { actionForms, operationOf } from "./operations.ts";
import { narrowing, type Narrow } from "./placing.ts";
import { badRequest, type Reply } from "./requests.ts";
import type { SqlSendSettings } from "./settings.ts";
import { element, typedRows } from "./shapes.ts";
import { performSqlXml } from "./sql-xml.ts";

/** What a port's own statement may name, besides its `parameters`. */
export const ownParameters = ["body", "bytes", "messageId", "deliveryId"];

const attemptsAgainstRivals = 8;

interface Prepared {
  readonly action?: string;
  perform(session: Session): Promise<Reply>;
}

export class SqlSender implements Sender {
  readonly #database: Database;
  readonly #settings: SqlSendSettings;
  readonly #services: AdapterServices;
  readonly #parameterNames: readonly string[];
  readonly #template: Template | undefined;
  readonly #narrow: Narrow;

  constructor(database: Database, settings: SqlSendSettings, services: AdapterServices) {
    this.#database = database;
    this.#settings = settings;
    this.#services = services;
    this.#parameterNames = parametersIn(settings.statement ?? "");
    this.#template = settings.template === undefined ? undefined : new Template(settings.template);
    this.#narrow = narrowing(settings);
  }

  async send(outgoing: Outgoing): Promise<Message | undefined> {
    const reading = { limits: this.#services.limits, spool: () => outgoing.spool };
    const prepared = await this.#prepare(outgoing, reading).catch(refuseMessage);
    const reply = await this.#perform(prepared);
    if (!this.#services.twoWay) return undefined;
    const context = new Context();
    if (prepared.action) context.write("WCF.Action", `${prepared.action}/response`);
    try {
      return { context, parts: [await this.#narrow(partOf(bodyOf(reply())), reading)] };
    } catch (error) {
      // The work is committed, so a retry would do it again.
      return refuseMessage(error);
    }
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  async #prepare(outgoing: Outgoing, reading: Reading): Promise<Prepared> {
    const settings = this.#settings;
    const { limits } = reading;
    const [own = { name: "body", body: bodyOf("") }] = outgoing.message.parts;
    const part = this.#template ? partOf(await this.#template.fill(own, reading)) : own;
    const bytes = await readBody(part.body, limits.treeBytes);
    const { statement } = settings;
    if (statement !== undefined) {
      const values = this.#parameterNames.flatMap((name) => this.#parameter(name, outgoing, part, bytes) ?? []);
      const isOneStatement = !/;\s*\S/.test(statement);
      return {
        async perform(session) {
          const run = (): ReturnType<Session["run"]> => session.run(statement, values);
          const { sets } = await (isOneStatement ? run() : session.atomically(run));
          return () =>
            element(settings.root ?? "Rows", sets.map((set) => typedRows("Row", set)).join(""), settings.namespace);
        },
      };
    }
    const action = settings.sqlXml ? undefined : actionFor(settings, outgoing.message.context);
    const operation = settings.sqlXml ? performSqlXml : operationOf(action ?? "");
    if (!operation) {
      const message = action ? `The action ${action.slice(0, 200)} is not supported.` : "The message has no action.";
      throw badRequest(message, `Set the port's action, or WCF.Action, to ${actionForms}.`);
    }
    const request = parseElement(bytes, { dtd: "prohibit", limits, charset: part.charset });
    return { action, perform: (session) => operation(request, { session, settings }) };
  }

  /** Undefined for a name that the statement declares itself. */
  #parameter(name: string, outgoing: Outgoing, { charset }: Part, bytes: Buffer): SqlParameter | undefined {
    const property = this.#settings.parameters?.[name];
    if (property !== undefined) return { name, value: outgoing.message.context.text(property) ?? null };
    if (name === "bytes") return { name, type: "binary", value: bytes.toString("base64") };
    if (name === "body") return { name, value: decodeText(bytes, detectXmlEncoding(bytes, charset)) };
    return name === "messageId" || name === "deliveryId" ? { name, value: outgoing[name] } : undefined;
  }

  async #perform(prepared: Prepared): Promise<Reply> {
    const { isolation } = this.#settings;
    const work = (session: Session): Promise<Reply> =>
      (isolation ? session.atomically(() => prepared.perform(session), isolation) : prepared.perform(session)).catch(
        (error: unknown) => {
          // A column or a parameter may have been added since the table or procedure was described.
          if (hasCode(error, "database.no-such-name")) session.forgetDescriptions();
          throw error;
        },
      );
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#database.use(work);
      } catch (error) {
        if (hasCode(error, "database.bad-value", "database.unsafe-clause")) refuseMessage(error);
        if (!hasCode(error, "database.conflict") || attempt === attemptsAgainstRivals) throw error;
        await sleep(this.#services.clock, Math.random() * 2 ** attempt * 5);
      }
    }
  }
}
