type Write = (fields: Readonly<Record<string, unknown>>, text: string) => void;

/** The part of pino that we use. `text` is a whole sentence; `fields` repeat its facts for machines. */
export interface Logger {
  readonly debug: Write;
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}

const ignore = (): void => {};

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** For code that is compiled before there is a log. It writes to that of whatever runs the code. */
export class RelayedLogger implements Logger {
  target: Logger = silentLogger;
  readonly debug: Write = (...entry) => this.target.debug(...entry);
  readonly info: Write = (...entry) => this.target.info(...entry);
  readonly warn: Write = (...entry) => this.target.warn(...entry);
  readonly error: Write = (...entry) => this.target.error(...entry);
}
