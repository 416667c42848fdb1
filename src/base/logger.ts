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
