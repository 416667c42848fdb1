// What each element of a process may have. Whatever else stands in one is refused, so the compiler ignores nothing.
import { didYouMean, type Finding } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { listed, type Version } from "./names.ts";

/** Attributes, then children. A child marked `*` may repeat. */
type Rules = Readonly<Record<string, readonly [attributes: string, children?: string]>>;

const address = "partnerLink portType operation";
const handlers = "partnerLinks variables correlationSets faultHandlers eventHandlers";
const anything = "anything";

const commonActivities: Rules = {
  empty: [""],
  sequence: ["", "activity*"],
  flow: ["", "links activity*"],
  throw: ["faultName faultVariable"],
};
const activities: Readonly<Record<Version, Rules>> = {
  "1.1": {
    ...commonActivities,
    receive: [`${address} variable createInstance`, "correlations"],
    reply: [`${address} variable faultName`, "correlations"],
    invoke: [`${address} inputVariable outputVariable`, "correlations catch* catchAll compensationHandler"],
    assign: ["", "copy*"],
    wait: ["for until"],
    terminate: [""],
    compensate: ["scope"],
    switch: ["", "case* otherwise"],
    while: ["condition", "activity"],
    pick: ["createInstance", "onMessage* onAlarm*"],
    scope: ["variableAccessSerializable", `${handlers} compensationHandler activity`],
  },
  "2.0": {
    ...commonActivities,
    receive: [`${address} variable createInstance messageExchange`, "correlations fromParts"],
    reply: [`${address} variable faultName messageExchange`, "correlations toParts"],
    invoke: [
      `${address} inputVariable outputVariable`,
      "correlations catch* catchAll compensationHandler toParts fromParts",
    ],
    assign: ["validate", "copy*"],
    validate: ["variables"],
    wait: ["", "for until"],
    exit: [""],
    rethrow: [""],
    compensate: [""],
    compensateScope: ["target"],
    if: ["", "condition activity elseif* else"],
    while: ["", "condition activity"],
    repeatUntil: ["", "condition activity"],
    forEach: ["counterName parallel", "startCounterValue finalCounterValue completionCondition scope"],
    pick: ["createInstance", "onMessage* onAlarm*"],
    scope: [
      "isolated exitOnStandardFault",
      `messageExchanges ${handlers} compensationHandler terminationHandler activity`,
    ],
  },
};
const ofEveryActivity: Readonly<Record<Version, Rules[string]>> = {
  "1.1": ["name suppressJoinFailure joinCondition", "source* target*"],
  "2.0": ["name suppressJoinFailure", "sources targets"],
};

const ofProcess = "name targetNamespace queryLanguage expressionLanguage suppressJoinFailure";
const commonParts: Rules = {
  partnerLinks: ["", "partnerLink*"],
  partnerLink: ["name partnerLinkType myRole partnerRole initializePartnerRole"],
  variables: ["", "variable*"],
  correlationSets: ["", "correlationSet*"],
  correlationSet: ["name properties"],
  correlations: ["", "correlation*"],
  correlation: ["set initiate pattern"],
  faultHandlers: ["", "catch* catchAll"],
  catchAll: ["", "activity"],
  compensationHandler: ["", "activity"],
  links: ["", "link*"],
  link: ["name"],
  target: ["linkName"],
};
const expressions = `condition joinCondition transitionCondition for until repeatEvery startCounterValue finalCounterValue`;
const parts: Readonly<Record<Version, Rules>> = {
  "1.1": {
    ...commonParts,
    process: [`${ofProcess} enableInstanceCompensation abstractProcess`, `partners ${handlers} activity`],
    partners: ["", anything],
    variable: ["name messageType type element"],
    catch: ["faultName faultVariable", "activity"],
    eventHandlers: ["", "onMessage* onAlarm*"],
    onMessage: [`${address} variable`, "correlations activity"],
    onAlarm: ["for until", "activity"],
    case: ["condition", "activity"],
    otherwise: ["", "activity"],
    source: ["linkName transitionCondition"],
    copy: ["", "from to"],
    from: ["variable part query property partnerLink endpointReference expression", anything],
    to: ["variable part query property partnerLink"],
  },
  "2.0": {
    ...commonParts,
    ...Object.fromEntries(expressions.split(" ").map((name) => [name, ["expressionLanguage"]])),
    process: [`${ofProcess} exitOnStandardFault`, `extensions import* messageExchanges ${handlers} activity`],
    extensions: ["", "extension*"],
    extension: ["namespace mustUnderstand"],
    import: ["namespace location importType"],
    messageExchanges: ["", "messageExchange*"],
    messageExchange: ["name"],
    variable: ["name messageType type element", "from"],
    catch: ["faultName faultVariable faultMessageType faultElement", "activity"],
    terminationHandler: ["", "activity"],
    eventHandlers: ["", "onEvent* onAlarm*"],
    onEvent: [`${address} variable messageType element messageExchange`, "correlations fromParts scope"],
    onMessage: [`${address} variable messageExchange`, "correlations fromParts activity"],
    onAlarm: ["", "for until repeatEvery activity"],
    fromParts: ["", "fromPart*"],
    fromPart: ["part toVariable"],
    toParts: ["", "toPart*"],
    toPart: ["part fromVariable"],
    elseif: ["", "condition activity"],
    else: ["", "activity"],
    completionCondition: ["", "branches"],
    branches: ["expressionLanguage successfulBranchesOnly"],
    sources: ["", "source*"],
    source: ["linkName", "transitionCondition"],
    targets: ["", "joinCondition target*"],
    copy: ["keepSrcElementName ignoreMissingFromData", "from to"],
    from: ["variable part property partnerLink endpointReference expressionLanguage", "query literal"],
    to: ["variable part property partnerLink expressionLanguage", "query"],
    query: ["queryLanguage"],
    literal: ["", anything],
  },
};

const xpath =
  /^(urn:oasis:names:tc:wsbpel:2\.0:sublang:xpath1\.0|http:\/\/www\.w3\.org\/TR\/1999\/REC-xpath-19991116)$/;
const refusedConstructs = /^(extensionActivity|extensionAssignOperation|opaque\w*|compensationHandler)$/;
const deepest = 100;
const words = (text = ""): string[] => text.split(" ").filter(Boolean);

export function activitiesIn(parent: XmlElement, version: Version): XmlElement[] {
  return parent.children.filter(
    ({ local, namespace }) => namespace === parent.namespace && Object.hasOwn(activities[version], local),
  );
}

export function checkGrammar(process: XmlElement, version: Version): Finding[] {
  const findings: Finding[] = [];
  const report = (at: XmlElement, kind: Finding["kind"], symbol: string, message: string): void =>
    void findings.push({ code: `bpel.${kind === "warning" ? "ignored" : kind}`, kind, message, symbol, ...at.place });
  const optional = new Set<string>();
  for (const extension of listed(process, "extension")) {
    const namespace = extension.attribute("namespace") ?? "";
    if (extension.attribute("mustUnderstand") === "no") optional.add(namespace);
    else report(extension, "unsupported", namespace, `The extension ${namespace} is not supported. Do without it.`);
  }

  function checkAttributes(element: XmlElement, allowed: readonly string[]): void {
    for (const { local, namespace, qualified, value } of element.attributes) {
      if (namespace !== "") {
        if (optional.has(namespace) || namespace.startsWith("http://www.w3.org/")) continue;
        report(element, "warning", qualified, `The attribute ${qualified} is not BPEL's, and has no effect.`);
      } else if (!allowed.includes(local)) {
        const remedy = didYouMean(local, allowed) ?? "Remove it.";
        report(
          element,
          "invalid",
          local,
          `In BPEL ${version}, <${element.local}> has no attribute ${local}. ${remedy}`,
        );
      } else if (local.endsWith("Language") && !xpath.test(value))
        report(
          element,
          "unsupported",
          value,
          `The language ${value} is not supported. Write XPath 1.0, and remove ${local}.`,
        );
      else if (/^(abstractProcess|enableInstanceCompensation)$/.test(local) && value === "yes")
        report(element, "unsupported", local, `${local}="yes" is not supported. Make it an ordinary process.`);
    }
  }

  function check(element: XmlElement, depth: number): void {
    if (depth > deepest) return report(element, "invalid", element.local, `Elements nest more than ${deepest} deep.`);
    const own = activities[version][element.local];
    const rules = own ? [own, ofEveryActivity[version]] : [parts[version][element.local]!];
    checkAttributes(
      element,
      rules.flatMap(([attributes]) => words(attributes)),
    );
    const allowed = rules.flatMap(([, children]) => words(children));
    if (allowed.includes(anything)) return;
    const seen = new Set<string>();
    const inside = new Set(allowed.includes("scope") ? [] : activitiesIn(element, version));
    for (const child of element.children) {
      const { local, namespace, qualified } = child;
      if (optional.has(namespace) || child.is("documentation")) continue;
      const kind = inside.has(child) ? "activity" : local;
      const fits =
        kind === local && local === "activity" ? false : allowed.some((name) => name.replace("*", "") === kind);
      if (namespace !== process.namespace || (!fits && refusedConstructs.test(local)))
        report(child, "unsupported", qualified, `<${qualified}> is not supported here. Use standard activities.`);
      else if (!fits) {
        const names = allowed.flatMap((name) =>
          name.startsWith("activity") ? Object.keys(activities[version]) : name,
        );
        const remedy = didYouMean(local, names)?.replace("*", "") ?? "Remove it.";
        report(child, "invalid", local, `In BPEL ${version}, <${element.local}> cannot hold <${local}>. ${remedy}`);
      } else if (seen.has(kind) && !allowed.includes(`${kind}*`)) {
        const remedy = kind === "activity" ? " Put them in a <sequence>." : "";
        report(child, "invalid", local, `<${element.local}> may hold only one ${kind}.${remedy}`);
      } else check(child, depth + 1);
      seen.add(kind);
    }
  }
  check(process, 0);
  return findings;
}
