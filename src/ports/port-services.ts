import type { AdapterServices, HttpHandler, InTurn } from "../adapters/index.ts";
import type { Application } from "../applications/index.ts";
import type { MessageBox, Session } from "../messagebox/index.ts";
import { Spool } from "../messages/index.ts";
import type { PipelineRun } from "../pipelines/index.ts";

/** What the ports of one deployment get from their node. */
export interface PortServices {
  readonly application: Application;
  readonly box: MessageBox;
  readonly roles: Pick<Session, "acquireRole" | "releaseRole">;
  readonly inTurn: InTurn;
  readonly spoolFolder: string;
  /** Why the node takes no input now, if it does not. */
  pressure(): string | undefined;
  serve(path: string, handler: HttpHandler, signal: AbortSignal): void;
}

/** A part runs with what its own application has, such as its base folder and its limits. */
export function atHome<Services extends PortServices>(
  services: Services,
  { home }: { readonly home?: Application },
): Services {
  return home ? { ...services, application: home } : services;
}

export function createSpool({ spoolFolder, application }: PortServices): Spool {
  return new Spool(spoolFolder, application.limits.bodyBytes);
}

export function pipelineRun(services: PortServices): PipelineRun {
  return { limits: services.application.limits, log: services.box.log, spool: createSpool(services) };
}

export function adapterServices(
  { application, box, inTurn }: PortServices,
  name: string,
  twoWay: boolean,
): AdapterServices {
  return {
    name,
    twoWay,
    baseFolder: application.baseFolder,
    limits: application.limits,
    clock: box.clock,
    log: box.log,
    inTurn,
  };
}
