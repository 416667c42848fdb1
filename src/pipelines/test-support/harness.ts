import { memorySources, projectText } from "../../applications/test-support/memory-sources.ts";
import { defaultLimits, describeError, silentLogger } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { bodyOf, Context, mainBody, readBody, Spool } from "../../messages/index.ts";
import { SchemaCatalog, SchemaLoader } from "../../schemas/index.ts";
import { PipelineCompiler } from "../compiler.ts";

const from = "waybill.yaml";

/** An application whose schemas and pipelines have the .NET names `Shop.<file name>`. */
export function application({
  files = {},
  messages = {},
  components = {},
  limits = {},
  baseFolder = ".",
  openClasses = null,
  log = silentLogger,
} = {}) {
  const paths = Object.keys(files);
  const project = projectText(
    "Shop",
    paths.filter((path) => /\.(xsd|btp)$/.test(path)),
  );
  const sources = memorySources({ ...files, "Shop.btproj": project });
  const loader = new SchemaLoader(sources);
  const schemas = paths.filter((path) => path.endsWith(".xsd")).map((path) => compiled(loader.load(path)));
  const loaders = new Map(Object.entries(components).map(([name, component]) => [name, async () => component]));
  const catalog = new SchemaCatalog(schemas, sources);
  const compiler = new PipelineCompiler({
    sources,
    loader,
    catalog,
    baseFolder,
    components: loaders,
    classes: openClasses?.(sources),
  });
  for (const [name, entry] of Object.entries(messages)) compiled(compiler.declare({ name, from, ...entry }));

  const newRun = () => {
    const all = { ...defaultLimits, ...limits };
    return { limits: all, log, spool: new Spool(scratchFolder(), all.bodyBytes) };
  };
  const requestFor = (pipeline) => ({ from, ...(pipeline.use ? pipeline : { use: pipeline }) });
  return {
    compiler,
    newRun,
    findings: (direction, pipeline) => compiler[direction](requestFor(pipeline)).findings,
    async receive(pipeline, input, properties) {
      const emitted = [];
      const receiver = compiled(compiler.receive(requestFor(pipeline)));
      await receiver.receive(messageOf(input, properties), newRun(), (document) => void emitted.push(document));
      return Promise.all(emitted.map(async (document) => ({ ...document, ...(await view(document.message)) })));
    },
    async send(pipeline, input, properties) {
      const message = await compiled(compiler.send(requestFor(pipeline))).send(messageOf(input, properties), newRun());
      return message && { message, ...(await view(message)) };
    },
  };
}

function compiled({ value, findings }) {
  if (value === undefined) throw new Error(findings.map(({ message }) => message).join("\n"));
  return value;
}

/** From a message, a body, bytes or text. */
export function messageOf(input, properties = {}) {
  if (input.parts) return input;
  const body = input.chunks ? input : bodyOf(input);
  return { context: new Context(undefined, Object.entries(properties)), parts: [{ name: "body", body }] };
}

async function view(message) {
  const bytes = await readBody(mainBody(message), Infinity);
  const { promoted, written } = message.context;
  return {
    bytes,
    text: bytes.toString(),
    promoted: Object.fromEntries(promoted),
    written: Object.fromEntries(written),
  };
}

/** A body that is not in memory, and comes `size` bytes at a time. */
export function streamed(content, size = 1) {
  const bytes = Buffer.from(content);
  return {
    size: bytes.length,
    bytes: undefined,
    async *chunks() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    },
  };
}

/** The code and the whole text of the error that a run ends in. */
export function failure(run) {
  return run.then(
    () => "It did not fail.",
    (error) => `${error.code} ${describeError(error)}`,
  );
}
