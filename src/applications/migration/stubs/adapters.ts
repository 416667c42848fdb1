import { builtInAdapters } from "../../../adapters/index.ts";
import { groupBy, type Finding } from "../../../base/index.ts";
import { isSecretName } from "../../../sso/index.ts";
import { parseElement, type XmlElement } from "../../../xml/index.ts";
import { embedded, isTrue, orRefusal, part } from "../../bindings/elements.ts";
import { optionsIn } from "../../bindings/transports.ts";
import type { Workspace } from "../../workspace.ts";
import { headOf, propertyName, quoted, type Stub } from "./stub.ts";

type Direction = "receive" | "send";

interface Transport {
  readonly direction: Direction;
  readonly twoWay: boolean;
  readonly options: readonly string[];
}

/** The overlay moves these to a broker, which needs no code. */
export const isQueueOfWindows = (adapter: string): boolean => /msmq/i.test(adapter);

const endpoints: Readonly<Record<Direction, (title: string) => string>> = {
  receive: (title) => `polls: true,
      // Hand each message to services.submit, and only then remove it at its source. Return once services.signal aborts.
      receive: async (services) => notWritten(${quoted(`Receiving with ${title}`)}),`,
  send: (title) => `open: async (services) => ({
        // Return once the destination has the message for good.
        send: async ({ message, messageId }) => notWritten(${quoted(`Sending with ${title}`)}),
        close: async () => {},
      }),`,
};

export function adapterStubs(
  findings: readonly Finding[],
  bindingFiles: readonly string[],
  workspace: Workspace,
): Stub[] {
  const missing = findings.filter(
    ({ code, symbol, file }) =>
      code === "adapter.unsupported" && !isQueueOfWindows(symbol!) && bindingFiles.includes(file!),
  );
  const types = new Map(
    [...new Set(missing.map(({ file }) => file!))].map((file) => {
      const root = parseElement(workspace.expanded(file));
      return [file, [...root.descendants("TransportType"), ...root.descendants("ReceiveLocationTransportType")]];
    }),
  );
  return [...groupBy(missing, ({ symbol }) => symbol!.toLowerCase())].map(([lowered, own]) => {
    const title = own[0]!.symbol!;
    const transports = own.flatMap(({ file, line, column }) =>
      types
        .get(file!)!
        .filter((type) => type.line === line && type.column === column)
        .map(transportAt),
    );
    const wcfBinding = /^WCF-Custom\w* \((.+)\)$/i.exec(title)?.[1];
    const plain = (wcfBinding?.toLowerCase() ?? lowered).replace(/\W+/g, "-");
    const key = builtInAdapters.some(({ name }) => name === plain) ? `own-${plain}` : plain;
    const sides = [...groupBy(transports, ({ direction }) => direction)].map(([direction, uses]) =>
      sideOf(title, direction, uses),
    );
    const text = `${headOf(`the ${title} adapter`, own)}
import { defineAdapter, field, notWritten, z } from "waybill";

export default defineAdapter({
  name: ${quoted(key)},
  summary: ${quoted(`Stands in for ${title}.`)},
  ${wcfBinding ? "wcfBindings" : "transportTypes"}: [${quoted(wcfBinding ?? title)}],
${sides.join("")}});
`;
    return { collection: "adapters", key, text };
  });
}

function transportAt(type: XmlElement): Transport {
  const direction = type.is("TransportType") ? "send" : "receive";
  const data = part(type.parent, `${type.local}Data`);
  const options = data && orRefusal(data, () => Array.from(optionsIn(embedded(data)), ([name]) => name));
  const port = direction === "send" ? type.parent?.parent : type.parent?.parent?.parent;
  return { direction, twoWay: isTrue(port?.attribute("IsTwoWay")), options: Array.isArray(options) ? options : [] };
}

function sideOf(title: string, direction: Direction, uses: readonly Transport[]): string {
  const options = [...new Set(uses.flatMap((use) => use.options))];
  const lines = (write: (option: string) => string): string =>
    options.map((option) => `\n        ${propertyName(option)}: ${write(option)},`).join("");
  // They stand apart, as an option may have the name of one of the port's own settings.
  return `  ${direction}: {${uses.some(({ twoWay }) => twoWay) ? "\n    twoWay: true," : ""}
    settings: z.strictObject({
      address: field.text("The address, as the binding gives it."),
      options: z.strictObject({${lines((option) => `field.${isSecretName(option) ? "secret" : "text"}("").optional()`)}
      }),
    }),
    fromBinding: (address, options) => ({
      address,
      options: {${lines((option) => `options.text(${quoted(option)})`)}
      },
    }),
    endpoint: (settings) => ({
      transportType: ${quoted(title)},
      address: settings.address,
      ${endpoints[direction](title)}
    }),
  },
`;
}
