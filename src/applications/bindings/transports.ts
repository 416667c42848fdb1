import {
  adapterForTransportType,
  isWcfCustom,
  translateBinding,
  type Adapter,
  type BindingValue,
} from "../../adapters/index.ts";
import type { Place } from "../../base/index.ts";
import { XmlWriter, type XmlElement } from "../../xml/index.ts";
import { Placed, type SettingFinding } from "../settings/setting.ts";
import { unsetPlaceholder, type Variables } from "../settings/variables.ts";
import { embedded, isTrue, orRefusal, part, text } from "./elements.ts";

export interface Translation {
  readonly adapters: readonly Adapter[];
  readonly variables: Variables;
}

const nullType = "1";
const booleanType = "11";
const signOnOption = /^(UseSSO|(SSO)?Affiliate(Application)?(Name)?)$/i;

/** The `adapter` key and the adapter's own settings, from a `ReceiveLocation` or a send port's transport. */
export function adapterSettingsOf(
  owner: XmlElement,
  direction: "receive" | "send",
  { adapters, variables }: Translation,
): Record<string, Placed> {
  const prefix = direction === "receive" ? "ReceiveLocation" : "";
  const type = part(owner, `${prefix}TransportType`);
  const typeName = type?.attribute("Name");
  if (type === undefined || !typeName) return {};
  const { place } = part(owner, "Address") ?? type;
  const unset: SettingFinding[] = [];
  // An adapter takes the address apart, so it must be whole by now.
  const address = variables.fillText(text(owner, "Address") ?? "", (name) =>
    unset.push(...unsetPlaceholder(name, place)),
  );
  const data = part(owner, `${prefix}TransportTypeData`) ?? type;
  const options = orRefusal(data, () => [...optionsIn(embedded(data))]);
  const wcfBinding = isWcfCustom(typeName) && !(options instanceof Placed) ? bindingTypeIn(options) : undefined;
  const adapter = adapterForTransportType(adapters, typeName, wcfBinding);
  // With its address, two files that differ in nothing else are still seen to conflict.
  if (adapter?.[direction] === undefined)
    return {
      adapter: new Placed(wcfBinding ? `${typeName} (${wcfBinding})` : typeName, type.place),
      address: new Placed(address, type.place),
      ...(direction === "receive" && isSerial(options) && { ordered: new Placed(true, data.place) }),
    };
  if (options instanceof Placed) return { adapter: new Placed(adapter.name, type.place, options.findings) };
  return translateTransport(
    adapter,
    direction,
    { transportType: typeName, address },
    options,
    { type: type.place, address: place, data: data.place },
    unset,
  );
}

/** An address and options as BizTalk writes them, as the settings of an adapter that has this direction. */
export function translateTransport(
  adapter: Adapter,
  direction: "receive" | "send",
  { transportType, address }: { readonly transportType: string; readonly address: string },
  options: readonly [string, BindingValue][],
  places: Readonly<Record<"type" | "address" | "data", Place>>,
  aboutAddress: readonly SettingFinding[] = [],
): Record<string, Placed> {
  const own = options.filter(([name]) => !signOnOption.test(name));
  const translated = translateBinding(adapter[direction]!, address, own, transportType);
  const { problems } = translated;
  const settings = { ...translated.settings, ...signOnSettings(direction, options) };
  const findingsOn = (wanted: string | undefined): SettingFinding[] =>
    problems.flatMap(({ key, ...problem }) => (key === wanted ? { ...problem, key, ...places.data } : []));
  const keys = new Set([...Object.keys(settings), ...problems.flatMap(({ key }) => key ?? [])]);
  return {
    adapter: new Placed(adapter.name, places.type, findingsOn(undefined)),
    ...Object.fromEntries(
      // The first setting stands for the address.
      [...keys].map((key, index) => [
        key,
        new Placed(settings[key], places.address, [...findingsOn(key), ...(index === 0 ? aboutAddress : [])]),
      ]),
    ),
  };
}

/** Single sign-on is the port's business, whatever its adapter. */
function signOnSettings(
  direction: "receive" | "send",
  options: readonly [string, BindingValue][],
): Record<string, unknown> {
  const [, uses] = options.find(([name]) => /^UseSSO$/i.test(name)) ?? [];
  const [, application] =
    options.find(([name, value]) => value && /Affiliate/i.test(name) && signOnOption.test(name)) ?? [];
  const isOn = /^\s*(true|-?1)\s*$/i.test(String(uses));
  if (direction === "receive") return isOn ? { issueTickets: true } : {};
  // FTP has no flag: naming an application is enough.
  return isOn || (uses === undefined && application) ? { affiliateApplication: application ?? "" } : {};
}

/** MSMQ's option. The order must outlast the overlay that gives the location another adapter. */
function isSerial(options: readonly [string, BindingValue][] | Placed): boolean {
  return (
    !(options instanceof Placed) &&
    options.some(([name, value]) => name === "serialProcessing" && isTrue(String(value)))
  );
}

function bindingTypeIn(options: readonly [string, BindingValue][]): string | undefined {
  return options.find(([name]) => name.toLowerCase() === "bindingtype")?.[1]?.toString();
}

export function* optionsIn(customProps: XmlElement | undefined): Iterable<[string, BindingValue]> {
  for (const option of customProps?.children ?? []) {
    const type = option.attribute("vt");
    // FTP, POP3 and other adapters keep their options in a document of their own.
    if (option.local === "AdapterConfig") yield* optionsIn(embedded(option));
    else if (option.children.length > 0) yield [option.local, new XmlWriter().copy(option).take()];
    else
      yield [option.local, type === nullType ? null : type === booleanType ? /1|true/i.test(option.text) : option.text];
  }
}
