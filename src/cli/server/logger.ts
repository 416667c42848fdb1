import { pino } from "pino";
import { WaybillError, type Logger } from "../../base/index.ts";
import { printable } from "../terminal.ts";

const levels = ["debug", "info", "warn", "error"];

/** To stderr: sentences on a terminal, and JSON lines anywhere else. */
export async function createLogger(): Promise<Logger> {
  const level = process.env.WAYBILL_LOG || "info";
  if (!levels.includes(level)) {
    throw new WaybillError("usage.log-level", {
      message: `WAYBILL_LOG must be one of ${levels.join(", ")}.`,
      blame: "usage",
    });
  }
  // A log that cannot be written, as on a full disk, must not stop the node.
  process.stderr.on("error", () => {});
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  const logger = pino(options, process.stderr.isTTY ? await sentences() : process.stderr);
  return {
    debug: (fields, text) => logger.debug(fields, text),
    info: (fields, text) => logger.info(fields, text),
    warn: (fields, text) => logger.warn(fields, text),
    error: (fields, text) => logger.error(fields, text),
  };
}

async function sentences(): Promise<NodeJS.WritableStream> {
  const { default: pretty } = await import("pino-pretty");
  return pretty({
    destination: process.stderr,
    translateTime: "SYS:HH:MM:ss",
    include: "time,level,err",
    messageFormat: (entry, key) => printable(String(entry[key])),
  });
}
