import { describePlace, type Finding } from "../../../base/index.ts";

/** A module to be filled in, and the entry of waybill.yaml that names it. */
export interface Stub {
  readonly collection: "standIns" | "components" | "adapters";
  readonly key: string;
  readonly text: string;
}

const mostPlaces = 5;

export const quoted = (text: string): string => JSON.stringify(text);

/** One line of a comment, whatever the text holds. */
export function remark(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export function propertyName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : quoted(name);
}

/** Says what a stub is for, and where it is needed. */
export function headOf(subject: string, findings: readonly Finding[]): string {
  const places = [...new Set(findings.map(({ file, line }) => describePlace({ file, line })))];
  const more = places.length > mostPlaces ? [`and ${places.length - mostPlaces} more`] : [];
  const listed = [...places.slice(0, mostPlaces), ...more].map((place) => `//   ${remark(place)}`);
  return [
    `// Stands in for ${remark(subject)}. It is left out until no call of notWritten remains. It is needed by:`,
    ...listed,
  ].join("\n");
}
