// Microsoft.RuleEngine, as XLANG/s and C# call it.
import { hasCode, isBadInput } from "../base/index.ts";
import {
  bound,
  DotNetException,
  type Embedding,
  nodeTypes,
  type TypeDefinition,
  XmlDocument,
  type XmlNode,
} from "../dotnet/index.ts";
import { xmlName } from "../xml/index.ts";
import { type Accessor, accessorOf } from "./compile/fields.ts";
import { textOf } from "./compile/values.ts";
import { dataTypes } from "./dotnet-data-types.ts";
import type { PolicyName, RuleEngine } from "./engine.ts";
import { RetrievedFacts, RuleSetInfo } from "./facts/long-term-facts.ts";
import { TypedXmlDocument, xmlFact } from "./facts/typed-facts.ts";
import { compilePath } from "./facts/xml-paths.ts";

const namespace = "Microsoft.RuleEngine";

const interceptor = `${namespace}.IRuleSetTrackingInterceptor`;

type Members = NonNullable<TypeDefinition["members"]>;

/** It holds only a name, so an instance that waits with one goes on with the version that is deployed by then. */
class PolicyHandle implements PolicyName {
  readonly name: string;
  readonly version: string | undefined;

  constructor(name: string, major?: number, minor?: number) {
    this.name = name;
    this.version = major === undefined ? undefined : `${major}.${minor}`;
  }

  get isSavedByFields(): boolean {
    return true;
  }
}

export function ruleEngineTypes(engineOf: (embedding: Embedding) => RuleEngine): TypeDefinition[] {
  return [
    policyType(engineOf),
    documentType,
    xmlHelper,
    ...retrieverTypes,
    ...dataTypes,
    ...interceptorTypes,
    { name: `${namespace}.RuleEngineException`, supertypes: ["System.ApplicationException"] },
    ...["PolicyExecutionException", "RuleEngineConfigurationException"].map((name) => ({
      name: `${namespace}.${name}`,
      supertypes: [`${namespace}.RuleEngineException`],
    })),
  ];
}

function policyType(engineOf: (embedding: Embedding) => RuleEngine): TypeDefinition {
  const withEngine = (work: (engine: RuleEngine, self: PolicyHandle, value: never) => unknown): Members[string] =>
    bound(({ embedding }) => {
      const engine = engineOf(embedding());
      return (self: PolicyHandle, value: never) => catchable(() => work(engine, self, value));
    });
  const execute = withEngine((engine, self, facts: unknown) => {
    engine.execute(engine.policy(self), Array.isArray(facts) ? facts : [facts]);
  });
  const revision = (index: number): Members[string] =>
    withEngine((engine, self) => revisionOf(engine.policy(self).definition.version, index));
  return {
    name: `${namespace}.Policy`,
    supertypes: ["System.IDisposable"],
    class: PolicyHandle,
    members: {
      "new(string! policyName)": (name: string) => new PolicyHandle(name),
      "new(string! policyName, int majorRevision, int minorRevision)": (name: string, major: number, minor: number) =>
        new PolicyHandle(name, major, minor),
      "void Execute(object fact)": execute,
      "void Execute(params object[] facts)": execute,
      [`void Execute(object facts, ${interceptor} interceptor)`]: execute,
      "void Dispose()": () => {},
      "string PolicyName": (self: PolicyHandle) => self.name,
      "int MajorRevision": revision(0),
      "int MinorRevision": revision(1),
      [`${namespace}.RuleSetInfo RuleSetInfo`]: withEngine(
        (engine, self) => new RuleSetInfo(engine.policy(self).definition),
      ),
    },
  };
}

function revisionOf(version: string, index: number): number {
  return Number(version.split(".")[index]);
}

/** A policy's failure is an exception that its caller may catch. That of the node or a database is not. */
function catchable<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!isBadInput(error) || !error.code.startsWith("rules.")) throw error;
    const type = hasCode(error, "rules.not-deployed") ? "RuleEngineConfigurationException" : "PolicyExecutionException";
    const inner = error.cause instanceof DotNetException ? error.cause : null;
    throw new DotNetException(`${namespace}.${type}`, [error.message, error.hint].filter(Boolean).join(" "), inner);
  }
}

function nodeAt({ node }: TypedXmlDocument, path: string): XmlNode {
  const [found] = compilePath(path).all(node);
  if (found) return found;
  throw new DotNetException(`${namespace}.RuleEngineException`, `Nothing in the document matches ${path}.`);
}

const document = `${namespace}.TypedXmlDocument`;
const fieldTypes = {
  String: "string",
  Boolean: "bool",
  Int32: "int",
  Int64: "long",
  Double: "double",
  Decimal: "decimal",
  DateTime: "DateTime",
};

function fieldMembers([name, type]: [string, string]): [string, Members[string]][] {
  const accessor = (path: string): Accessor => accessorOf("xml", path, type);
  return [
    [
      `${type} Get${name}(string! xpath)`,
      (self: TypedXmlDocument, path: string) => catchable(() => accessor(path).read(self)),
    ],
    [
      `void Set${name}(string! xpath, ${type} value)`,
      (self: TypedXmlDocument, path: string, value: unknown) => catchable(() => accessor(path).write(self, value)),
    ],
  ];
}

function loadingFrom(source: string): [string, Members[string]] {
  const construct = bound(({ registry }) => {
    const overloads = registry.get("System.Xml.XmlDocument").members("Load");
    const load = overloads.find(({ parameters }) => parameters[0]?.type.name === source)!.native!();
    return (type: string, from: unknown) => {
      const loaded = new XmlDocument();
      load(loaded, from);
      return new TypedXmlDocument(type, loaded);
    };
  });
  return [`new(string documentType, ${source}! source)`, construct];
}

const documentType: TypeDefinition = {
  name: document,
  class: TypedXmlDocument,
  members: {
    "new(string documentType, System.Xml.XmlNode! document)": (type: string, node: XmlNode) =>
      new TypedXmlDocument(type, node),
    "new(string documentType, string! xml)": (type: string, xml: string) => xmlFact(xml, type),
    ...Object.fromEntries(["System.IO.Stream", "System.IO.TextReader", "System.Xml.XmlReader"].map(loadingFrom)),
    "System.Xml.XmlNode Document": (self: TypedXmlDocument) => self.node,
    "string DocumentType": (self: TypedXmlDocument) => self.documentType,
    "string Selector": (self: TypedXmlDocument) => self.selector,
    [`${document} Parent`]: (self: TypedXmlDocument) => self.parent,
    "bool Exists(string! xpath)": (self: TypedXmlDocument, path: string) =>
      accessorOf("xml", path, "string").exists(self),
    ...Object.fromEntries(Object.entries(fieldTypes).flatMap(fieldMembers)),
  },
};

function addNode(self: TypedXmlDocument, path: string, name: string, uri: string | null = ""): XmlNode {
  const parent = nodeAt(self, path);
  return parent.insert(parent.document.create(nodeTypes.Element, xmlName(name, uri ?? "")));
}

function addNodeIfNotThere(self: TypedXmlDocument, path: string, name: string, uri: string | null = ""): void {
  const { local } = xmlName(name);
  const isThere = nodeAt(self, path).elements.some(
    (one) => one.name.local === local && one.name.namespace === (uri ?? ""),
  );
  if (!isThere) addNode(self, path, name, uri);
}

const target = `${document}! document, string! xpath, string! name`;

const xmlHelper: TypeDefinition = {
  name: `${namespace}.XmlHelper`,
  members: {
    "new()": () => ({ typeName: `${namespace}.XmlHelper` }),
    [`static void AddNode(${target})`]: addNode,
    [`static void AddNode(${target}, string nodeNamespace)`]: addNode,
    [`static void AddNodeIfNotThere(${target})`]: addNodeIfNotThere,
    [`static void AddNodeIfNotThere(${target}, string nodeNamespace)`]: addNodeIfNotThere,
    [`static void AddNodeWithValue(${target}, object value)`]: (
      self: TypedXmlDocument,
      path: string,
      name: string,
      value: unknown,
    ) => void (addNode(self, path, name).text = textOf(value)),
    [`static void AddNodeWithValue(${target}, string nodeNamespace, object value)`]: (
      self: TypedXmlDocument,
      path: string,
      name: string,
      uri: string,
      value: unknown,
    ) => void (addNode(self, path, name, uri).text = textOf(value)),
    [`static void AddAttribute(${target}, object value)`](
      self: TypedXmlDocument,
      path: string,
      name: string,
      value: unknown,
    ) {
      const element = nodeAt(self, path);
      element.setAttribute(element.document.createAttribute(name, "", textOf(value)));
    },
  },
};

const each = (act: (self: RetrievedFacts, fact: unknown) => unknown) => (self: RetrievedFacts, facts: unknown) => {
  for (const fact of Array.isArray(facts) ? facts : [facts]) act(self, fact);
};

const retrieverTypes: TypeDefinition[] = [
  ...["IFactRetriever", "IFactRemover", "IFactCreator"].map((name) => ({
    name: `${namespace}.${name}`,
    kind: "interface" as const,
  })),
  {
    name: `${namespace}.RuleSetInfo`,
    class: RuleSetInfo,
    members: {
      "string Name": (self: RuleSetInfo) => self.name,
      "int MajorRevision": (self: RuleSetInfo) => revisionOf(self.version, 0),
      "int MinorRevision": (self: RuleSetInfo) => revisionOf(self.version, 1),
    },
  },
  {
    name: `${namespace}.RuleEngine`,
    class: RetrievedFacts,
    members: {
      "void Assert(object fact)": each((self, fact) => self.assert(fact)),
      "void Update(object fact)": each((self, fact) => self.assert(fact)),
      "void Retract(object fact)": each((self, fact) => self.all.delete(fact)),
      "void Clear()": (self: RetrievedFacts) => self.all.clear(),
    },
  },
];

/** Every run is traced in tracking, so the file that this names is not written. */
const interceptorTypes: TypeDefinition[] = [
  { name: interceptor, kind: "interface" },
  {
    name: `${namespace}.DebugTrackingInterceptor`,
    supertypes: [interceptor],
    members: {
      "new(string fileName)": () => ({ typeName: `${namespace}.DebugTrackingInterceptor` }),
      "void CloseTraceFile()": () => {},
    },
  },
];
