import { defineAdapter, invalidIf, needsOverlayIf, type SettingProblem } from "../definition.ts";
import { settingsFromContext } from "../dynamic.ts";
import { clientEndpoint, lintClient, lintServer, serverEndpoint, serverSource } from "../http/endpoints.ts";
import { dynamicProperties } from "../wcf/http-options.ts";
import type { Operation } from "./operations.ts";
import {
  receiveSettings,
  sendSettings,
  type PayloadSettings,
  type SoapReceiveSettings,
  type SoapSendSettings,
} from "./settings.ts";
import { receiveOptions, sendOptions } from "./soap-bindings.ts";
import { SoapCaller } from "./soap-caller.ts";
import { SoapService } from "./soap-service.ts";
import { operationsOf, publicationOf } from "./wsdl/contracts.ts";
import type { Publication } from "./wsdl/publication.ts";

type Serving = SoapReceiveSettings & { readonly publication?: Publication | undefined };
type Calling = SoapSendSettings & { readonly known?: readonly Operation[] };

const steeringProperties = dynamicProperties(`PropagateFaultMessage InboundBodyLocation InboundBodyPathExpression
  InboundNodeEncoding OutboundBodyLocation OutboundXmlTemplate Headers`);

export const soapAdapter = defineAdapter({
  name: "soap",
  summary: "Serves and calls SOAP 1.1 and 1.2 services over HTTP and HTTPS.",
  transportTypes: ["SOAP", "WCF-BasicHttp", "WCF-WSHttp"],
  wcfBindings: ["basicHttpBinding", "basicHttpsBinding", "wsHttpBinding", "ws2007HttpBinding", "customBinding"],
  receive: {
    settings: receiveSettings,
    twoWay: true,
    complete: (settings, surroundings): Serving => ({
      ...settings,
      publication: publicationOf(settings, surroundings),
    }),
    lint: (settings, { twoWay }) => [
      ...lintServer(settings),
      ...lintPayload(settings),
      ...lintService(settings, twoWay),
    ],
    source: serverSource,
    fromBinding: receiveOptions,
    endpoint: (settings: Serving) =>
      serverEndpoint(
        settings.transportType,
        settings,
        (services) => new SoapService(settings, settings.publication, services),
      ),
  },
  send: {
    settings: sendSettings,
    twoWay: true,
    complete: (settings, surroundings): Calling => ({ ...settings, known: operationsOf(settings, surroundings) }),
    lint: (settings) => [...lintClient(settings), ...lintPayload(settings), ...lintCaller(settings)],
    fromBinding: sendOptions,
    dynamic: {
      prefixes: [],
      settings: (address, context) =>
        settingsFromContext(context, steeringProperties, (options) => sendOptions(address, options)),
    },
    endpoint(settings: Calling, isFromEnvironment) {
      const overHttp = settings.usernameToken ? { ...settings, user: undefined, password: undefined } : settings;
      return clientEndpoint(
        settings.transportType,
        overHttp,
        isFromEnvironment,
        (client) => new SoapCaller(settings, settings.known ?? [], client).send,
      );
    },
  },
});

function lintPayload({ keepEnvelope, bodyPath, bodyEncoding, template, wrapped }: PayloadSettings): SettingProblem[] {
  return [
    ...invalidIf(keepEnvelope && bodyPath, "bodyPath", "Give keepEnvelope or bodyPath, not both."),
    ...invalidIf(bodyEncoding !== "xml" && !bodyPath, "bodyEncoding", "bodyEncoding needs a bodyPath."),
    ...invalidIf(
      wrapped && (keepEnvelope || bodyPath || template),
      "wrapped",
      "With wrapped, leave out keepEnvelope, bodyPath and template.",
    ),
  ];
}

function lintService({ usernameToken, users, wsdl, operations = {} }: Serving, twoWay: boolean): SettingProblem[] {
  const misfit = Object.entries(operations).find(([, { response }]) => response !== undefined && !twoWay)?.[0];
  const misnamed = Object.keys(operations).find((name) => !/^[\p{L}_][\p{L}\d_.-]*$/u.test(name));
  return [
    ...needsOverlayIf(usernameToken && !users, "usernameToken", "usernameToken needs users."),
    ...invalidIf(wsdl && Object.keys(operations).length > 0, "operations", "Give wsdl or operations, not both."),
    ...invalidIf(
      misnamed !== undefined,
      "operations",
      `"${misnamed}" cannot name an operation. Use letters and digits.`,
    ),
    ...invalidIf(
      misfit,
      "operations",
      `The operation ${misfit} has a response, so the receive port needs \`twoWay: true\`.`,
    ),
  ];
}

function lintCaller({
  usernameToken,
  user,
  wrapped,
  operation,
  action,
  actions,
  known = [],
}: Calling): SettingProblem[] {
  const lacksWsdl = (wrapped || operation !== undefined) && known.length === 0;
  const names = known.map(({ name }) => name);
  return [
    ...needsOverlayIf(usernameToken && !user, "usernameToken", "usernameToken needs a user and a password."),
    ...needsOverlayIf(
      lacksWsdl,
      "wsdl",
      "No WSDL in the application describes its service. Save one there, and set wsdl.",
    ),
    ...invalidIf(action !== undefined && actions, "action", "Give action or actions, not both."),
    ...invalidIf(
      operation !== undefined && !lacksWsdl && !names.includes(operation),
      "operation",
      `The WSDL has no operation ${operation}. It has ${names.join(", ")}.`,
    ),
  ];
}
