import type { Command } from "commander";
import { lazily } from "../lazily.ts";

export function addWsdlCommands(program: Command): void {
  program
    .command("wsdl")
    .description("work with the descriptions of SOAP services")
    .command("import")
    .description("save a WSDL's schemas in an application, and add a port for its service to waybill.yaml")
    .argument("<wsdl>", "a file, or an http or https address")
    .argument("[folder]", "the application", ".")
    .option("--name <name>", "the name of the port and of its folder under services/; the default is the service's")
    .option("--port <name>", "which of the WSDL's ports to use; the default is its first for SOAP")
    .option("--serve", "add a receive port that offers the service, and not a send port that calls it")
    .option("--update", "replace the files of an earlier import, and leave its port as it is")
    .action(lazily(() => import("./wsdl-import.ts")).importWsdl);
}
