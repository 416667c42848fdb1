import type { Body, Spool } from "../../messages/index.ts";

export interface Letter {
  /** Lasts from one connection to the next. It is empty if the server has no such ids. */
  readonly id: string;
  /** What this connection calls it. */
  readonly number: number;
  readonly size: number;
}

/** A mailbox on a POP3 or IMAP server. It has at most one connection open, and makes it when it is needed. */
export interface Mailbox {
  /** The mail that waits, oldest first. It starts a round. */
  list(): Promise<Letter[]>;
  /** A mail that has gone is passed over. */
  read(letters: readonly Letter[], spool: Spool): AsyncIterable<{ letter: Letter; raw: Body }>;
  /** Takes these out of those that wait, and ends the round. */
  finish(stored: readonly Letter[]): Promise<void>;
  /** Aborts when mail has come since the last `list`, if the server tells. */
  readonly news?: AbortSignal;
  close(): void;
}
