import { isOn, parseAddress, showAddress } from "../../databases/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { payloadOptions } from "../soap/soap-bindings.ts";
import { actionOptions } from "../wcf/actions.ts";
import { bindingConfiguration, Configuration, timeSpan, xmlOption } from "../wcf/configuration.ts";
import { pollingActions } from "./polled-messages.ts";
import { isolations } from "./settings.ts";

const inbound = `polledDataAvailableStatement pollingStatement pollingIntervalInSeconds pollWhileDataFound
  inboundOperationType notificationStatement notifyOnListenerStart`;

const isOlderAdapter = ({ transportType }: BindingOptions): boolean => /^sql$/i.test(transportType);

/** The address without its login, which has keys of its own. With no `binding`, it says itself how to connect. */
function connectionTo(written: string, binding?: Configuration): WrittenSettings {
  const address = parseAddress(written);
  const setting = (name: string): string | undefined => binding?.text(name) ?? address?.options.get(name.toLowerCase());
  const encrypts = isOn(setting("encrypt"));
  const query = [
    // BizTalk checks no certificate unless it is told to encrypt.
    (isOn(setting("trustServerCertificate")) || !encrypts) && "trustServerCertificate=true",
    /^readonly$/i.test(setting("ApplicationIntent") ?? "") && "applicationIntent=ReadOnly",
    isOn(setting("MultiSubnetFailover")) && "multiSubnetFailover=true",
  ].filter(Boolean);
  if (address?.kind !== "mssql") return { database: written };
  const database = showAddress(address) + (query.length > 0 ? `?${query.join("&")}` : "");
  return { database, user: address.user, password: unmasked(address.password) };
}

/** An export writes stars, or nothing, in place of a password. */
const unmasked = (password: string | undefined): string | undefined => password?.replace(/^\*+$/, "") || undefined;

/** What both directions of WCF-SQL have. `own` reads the rest of the binding's configuration. */
function wcfSettings(
  address: string,
  options: BindingOptions,
  own: (binding: Configuration, template: unknown) => WrittenSettings,
): WrittenSettings {
  const binding = new Configuration(bindingConfiguration(options));
  binding.ignore(`openTimeout closeTimeout receiveTimeout maxConnectionPoolSize workstationId batchSize chunkSize
    enableBizTalkCompatibilityMode enablePerformanceCounters acceptCredentialsInUri`);
  if (binding.flag("useDatabaseNameInXsdNamespace"))
    options.unsupported("useDatabaseNameInXsdNamespace", "Generate the schemas without it.");
  if (/^enabled$/i.test(binding.text("columnEncryptionSetting") ?? ""))
    options.unsupported("columnEncryptionSetting", "Use columns that are not Always Encrypted.");
  if (parseAddress(address)?.options.get("failoverpartner"))
    options.unsupported("FailoverPartner", "Connect through a listener, and remove it from the address.");
  options.ignore(
    "BindingType",
    "Identity",
    "ProxyAddress",
    "ProxyUserName",
    "ProxyPassword",
    "AffiliateApplicationName",
  );
  options.ignore("ReferencedBindings", "WcfExtensions", "CredentialType", "IncludeExceptionDetailInFaults");
  if (options.flag("UseSSO")) options.unsupported("UseSSO", "Turn it off, and give the login under `databases`.");
  new Configuration(xmlOption(options, "EndpointBehaviorConfiguration"))
    .ignore("clientCredentials")
    .finish(options, "EndpointBehaviorConfiguration");

  const { keepEnvelope, template, ...placement } = payloadOptions(options);
  if (keepEnvelope) options.unsupported("InboundBodyLocation", "A database sends no envelope. Use UseBodyElement.");
  const [user, password] = [options.text("UserName"), unmasked(options.text("Password"))];
  const settings = {
    ...connectionTo(address, binding),
    ...(user !== undefined && { user, password }),
    timeout: timeSpan(binding.text("sendTimeout")),
    root: binding.text("xmlStoredProcedureRootNodeName"),
    namespace: binding.text("xmlStoredProcedureRootNodeNamespace"),
    ...placement,
    ...own(binding, template),
  };
  binding.finish(options, "BindingConfiguration");
  return settings;
}

const isolationNamed = (name: string | undefined): string | undefined =>
  name === "Unspecified" ? undefined : (isolations.find((each) => each.toLowerCase() === name?.toLowerCase()) ?? name);

export function receiveOptions(address: string, options: BindingOptions): WrittenSettings {
  if (isOlderAdapter(options)) return olderReceiveOptions(address, options);
  // A poll cannot be handed back, so one that fails is always suspended.
  options.ignore("SuspendMessageOnFailure", "DisableLocationOnFailure");
  const behavior = new Configuration(xmlOption(options, "ServiceBehaviorConfiguration"));
  const transactions = behavior.child("sqlAdapterInboundTransactionBehavior").ignore("transactionTimeout");
  const isolation = isolationNamed(transactions.text("transactionIsolationLevel"));
  behavior.ignore("serviceThrottling serviceDebug serviceTimeouts").finish(options, "ServiceBehaviorConfiguration");
  return wcfSettings(address, options, (binding) => {
    binding.ignore(`${inbound} useAmbientTransaction allowIdentityInsert`);
    const type = binding.text("inboundOperationType") ?? "Polling";
    const format = Object.entries(pollingActions).find(([, action]) => action === type)?.[0];
    if (format === undefined) {
      const message = `The inboundOperationType ${type} is not supported. Set a statement and a format in an overlay, to poll.`;
      options.report({
        code: "adapter.unsupported-option",
        kind: "unsupported",
        key: "statement",
        symbol: type,
        message,
      });
    }
    return {
      statement: format && binding.text("pollingStatement"),
      available: binding.text("polledDataAvailableStatement"),
      pollEvery: `${binding.text("pollingIntervalInSeconds") ?? 30}s`,
      pollWhileFound: binding.flag("pollWhileDataFound"),
      format,
      inboundId: parseAddress(address)?.options.get("inboundid"),
      isolation,
      ordered: options.flag("OrderedProcessing") || undefined,
    };
  });
}

export function sendOptions(address: string, options: BindingOptions): WrittenSettings {
  if (isOlderAdapter(options)) return olderSendOptions(address, options);
  // The database's refusal is a failed send in BizTalk too, and never a fault message.
  options.ignore("PropagateFaultMessage");
  const [hasTransaction, level = "Serializable"] = [options.flag("EnableTransaction"), options.text("IsolationLevel")];
  return wcfSettings(address, options, (binding, template) => ({
    ...actionOptions(options),
    template,
    isolation: binding.flag("useAmbientTransaction") !== false && hasTransaction ? isolationNamed(level) : undefined,
    identityInsert: binding.ignore(inbound).flag("allowIdentityInsert"),
  }));
}

function olderSettings(address: string, options: BindingOptions, rootOption: string): WrittenSettings {
  options.ignore("uri");
  return {
    ...connectionTo(options.text("connectionString") ?? address),
    root: options.text(rootOption),
    namespace: options.text("documentTargetNamespace"),
  };
}

function olderReceiveOptions(address: string, options: BindingOptions): WrittenSettings {
  const unit = (options.text("pollingUnitOfMeasure") ?? "Seconds").charAt(0).toLowerCase();
  return {
    ...olderSettings(address, options, "documentRootElementName"),
    statement: options.text("sqlCommand"),
    format: "sqlXml",
    pollEvery: `${options.number("pollingInterval") ?? 30}${unit}`,
    pollWhileFound: options.flag("pollWhileDataFound"),
  };
}

function olderSendOptions(address: string, options: BindingOptions): WrittenSettings {
  return { ...olderSettings(address, options, "outputRootElementName"), sqlXml: true, isolation: "serializable" };
}
