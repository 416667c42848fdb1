import { parseScalar } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import type { Delay } from "../model.ts";
import { compileText, writtenIn, type Written } from "./expressions.ts";
import { raise } from "./faults.ts";
import { invalid } from "./names.ts";
import type { Site } from "./site.ts";

const durationForm =
  /^(-)?P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/;

/** NaN unless the text is an `xsd:duration`. A day that the month lacks becomes its last. */
export function addDuration(time: number, text: string): number {
  const [isDuration, minus, ...fields] = durationForm.exec(text.trim()) ?? [];
  if (!isDuration) return NaN;
  const [years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = fields.map(
    (field: string | undefined) => Number(field ?? 0) * (minus ? -1 : 1),
  );
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + years * 12 + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
  return date.getTime() + Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

export function compileDuration(written: Written, site: Site): Delay["until"] {
  const text = compileText(written, site);
  return (env, now) => checked(addDuration(now, text(env)), "a duration, such as PT5M");
}

/** When the `for` or the `until` of an element is over, if it has one. */
export function deadlineOf(element: XmlElement, site: Site): Delay["until"] | undefined {
  const [duration, deadline] = [writtenIn(element, "for"), writtenIn(element, "until")];
  if (duration && deadline) invalid(element, `Give <${element.local}> either for or until, and not both.`);
  if (!deadline) return duration && compileDuration(duration, site);
  const text = compileText(deadline, site);
  return (env) => {
    const instant = parseScalar(text(env).replace(/^(\s*\d{4}-\d\d-\d\d)(?!T)/, "$1T00:00:00"), "dateTime");
    return checked(Date.parse(String(instant)), "a date or a dateTime");
  };
}

export function compileDelay(element: XmlElement, site: Site): Delay {
  const until = deadlineOf(element, site) ?? invalid(element, `<${element.local}> needs for or until.`);
  return { ...site.traced(element), kind: "delay", until };
}

function checked(time: number, expected: string): number {
  return Number.isNaN(time) ? raise("invalidExpressionValue", `The value is not ${expected}.`) : time;
}
