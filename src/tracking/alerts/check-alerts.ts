import { dayMs, describeError } from "../../base/index.ts";
import { isOutage, keyOf, type MessageBox } from "../../messagebox/index.ts";
import { conditionText, type Alert, type Recipient } from "./alert.ts";
import { symptomsOf, type Gauges, type Symptom } from "./conditions.ts";
import { noticeOf, type News } from "./notices.ts";
import * as stored from "./stored-alerts.ts";

export interface Watch {
  readonly box: MessageBox;
  readonly gauges: Gauges;
  /** The properties that bring a message to a send port. */
  readonly addressOf: (port: string) => readonly (readonly [key: string, value: string])[];
}

const keptMs = 30 * dayMs;

/** Looks at every alert once, raises and clears its incidents, and publishes their notices. */
export async function checkAlerts(alerts: readonly Alert[], watch: Watch): Promise<void> {
  const { store, clock } = watch.box;
  const states = await stored.alertStates(store.database);
  for (const { name } of states)
    if (!alerts.some((alert) => alert.name === name)) await stored.forgetAlert(store.database, name, clock.now());
  for (const alert of alerts) {
    await check(
      alert,
      states.find(({ name }) => name === alert.name),
      watch,
    );
    await tell(alert, watch);
  }
  await stored.purgeIncidents(store.database, clock.now() - keptMs);
}

async function check(alert: Alert, before: stored.AlertState | undefined, { box, gauges }: Watch): Promise<void> {
  const { name, description, condition, notify } = alert;
  const now = box.clock.now();
  const memory = new Map(before?.kind === condition.kind ? before.memory : []);
  let { problem } = alert;
  try {
    await record(alert, await symptomsOf(condition, { gauges, now, memory }), box);
  } catch (error) {
    if (isOutage(error)) throw error;
    problem = `It cannot be checked. ${describeError(error)}`;
  }
  if (problem !== undefined && problem !== before?.problem)
    box.log.error({ alert: name }, `Alert "${name}": ${problem}`);
  await stored.storeAlertState(box.store.database, {
    name,
    description,
    kind: condition.kind,
    condition: conditionText(condition),
    notify: notify.map(({ port, address }) => address ?? port),
    checkedAt: now,
    problem,
    memory: [...memory],
  });
}

/** A row of a BAM view is told of once, and has no end to tell of. */
function isOnce({ condition }: Alert): boolean {
  return condition.kind === "bam" && !condition.threshold;
}

async function record(alert: Alert, symptoms: readonly Symptom[], { store, clock, newId }: MessageBox): Promise<void> {
  const now = clock.now();
  const open = (await stored.unfinishedIncidents(store.database, alert.name)).filter((one) => one.clearedAt === null);
  const [known, present] = [open, symptoms].map((all) => new Set(all.map(({ subject }) => subject)));
  const raised = symptoms.filter(({ subject, isSlight }) => !isSlight && !known!.has(subject));
  const cleared = open.filter(({ subject }) => !present!.has(subject));
  for (const { id } of cleared) await stored.clearIncident(store.database, id, now);
  for (const { subject, summary, values } of raised) {
    const items = values === undefined ? null : JSON.stringify(values);
    const incident = {
      id: newId(),
      alert: alert.name,
      kind: alert.condition.kind,
      subject,
      summary,
      items,
      raisedAt: now,
    };
    await stored.raiseIncident(store.database, incident, isOnce(alert));
  }
}

async function tell(alert: Alert, watch: Watch): Promise<void> {
  const { store, log } = watch.box;
  async function announce(incident: stored.Incident, news: News): Promise<void> {
    await Promise.all(alert.notify.map((recipient) => publish(alert, incident, news, recipient, watch)));
    const facts = { alert: alert.name, incident: incident.id };
    if (news === "raised") log.warn(facts, `Alert "${alert.name}": ${incident.summary}`);
    else log.info(facts, `Alert "${alert.name}" has cleared.`);
  }
  for (const incident of await stored.unfinishedIncidents(store.database, alert.name)) {
    const { id, told, clearedAt } = incident;
    if (told === "raised" && clearedAt === null) continue;
    if (told === "nothing") await announce(incident, "raised");
    if (clearedAt !== null && !isOnce(alert)) await announce(incident, "cleared");
    await stored.markTold(store.database, id, clearedAt === null ? "raised" : "all");
  }
}

/** The receipt is stored with the notice, so one that a dying node had published is not published again. */
async function publish(
  alert: Alert,
  incident: stored.Incident,
  news: News,
  recipient: Recipient,
  { box, addressOf }: Watch,
): Promise<void> {
  const { port, address = "" } = recipient;
  const messageId = box.newId();
  const service = alert.name;
  const message = noticeOf(alert, incident, news, recipient);
  for (const [key, value] of addressOf(port)) message.context.promote(key, value);
  message.context.write("BTS.MessageID", messageId).write("BTS.InterchangeID", messageId);
  const detail = { type: "waybill#Notice", promoted: { Incident: incident.id } };
  await box.commit({
    receipt: { key: keyOf("notice", incident.id, news, port, address), keepMs: keptMs, messageId, service },
    publish: [box.route(messageId, message, service)],
    events: [{ messageId, kind: "published", service, detail }],
  });
}
