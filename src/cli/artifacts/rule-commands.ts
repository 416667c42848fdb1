import { type Command, Option } from "commander";
import { databaseOption } from "./database-option.ts";
import { lazily } from "../lazily.ts";
import { withTarget } from "../store-option.ts";

const files = lazily(() => import("./rule-files.ts"));
const versions = lazily(() => import("./rule-versions.ts"));

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addRuleCommands(program: Command): void {
  const rules = program.command("rules").description("test, convert, publish and deploy policies");
  const vocabulary = (): Option =>
    new Option("--vocabulary <file>", "a vocabulary that is not beside the policy; repeatable").argParser(repeated);

  rules
    .command("test")
    .description("run a policy, and print the first fact as changed; the trace goes to stderr")
    .argument("<policy>", "BizTalk's export of a policy, or a .rules file")
    .option("--fact <[type=]files...>", "XML or JSON documents, or - for standard input; repeatable")
    .addOption(vocabulary())
    .option("--creator <class>", "an IFactCreator of the application, for more facts; repeatable", repeated)
    .option("--name <name>", "which policy, if the file holds several")
    .option("--revision <major.minor>", "which version, if the file holds several (default: the latest)")
    .addOption(databaseOption())
    .option("--json", "print all the facts and the trace as JSON")
    .action(files.test);

  rules
    .command("convert")
    .description("print a policy or vocabulary in the text form")
    .argument("<file>", "BizTalk's export, or a .rules file")
    .addOption(vocabulary())
    .action(files.convert);

  withTarget(rules.command("publish"))
    .description("publish the policies and vocabularies of some files, in order")
    .argument("<files...>")
    .option("--deploy", "deploy the policies too")
    .action(versions.publish);

  withTarget(rules.command("list"))
    .description("list what is published, and which version of each policy runs")
    .option("--json", "print JSON")
    .action(versions.list);

  const onVersion = (name: string, description: string): Command =>
    withTarget(rules.command(name)).description(description).argument("<name>").argument("<version>", "such as 1.0");
  onVersion("deploy", "let callers run a published version, with no restart").action((name, version, options) =>
    versions.setState({ name, version, state: "deployed" }, options),
  );
  onVersion("undeploy", "stop callers from running a version").action((name, version, options) =>
    versions.setState({ name, version, state: "published" }, options),
  );
  onVersion("show", "print a published version in the text form")
    .option("--vocabulary", "it is a vocabulary")
    .action(versions.show);
  onVersion("remove", "remove a version that is not deployed")
    .option("--vocabulary", "it is a vocabulary")
    .action(versions.remove);
}
