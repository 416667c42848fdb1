import { amqpAdapter } from "./amqp/amqp-adapter.ts";
import type { Adapter } from "./definition.ts";
import { discardAdapter } from "./discard/discard-adapter.ts";
import { fileAdapter } from "./file/file-adapter.ts";
import { ftpAdapter } from "./ftp/ftp-adapter.ts";
import { httpAdapter } from "./http/http-adapter.ts";
import { imapAdapter } from "./imap/imap-adapter.ts";
import { pop3Adapter } from "./pop3/pop3-adapter.ts";
import { restAdapter } from "./rest/rest-adapter.ts";
import { scheduleAdapter } from "./schedule/schedule-adapter.ts";
import { sftpAdapter } from "./sftp/sftp-adapter.ts";
import { smtpAdapter } from "./smtp/smtp-adapter.ts";
import { soapAdapter } from "./soap/soap-adapter.ts";
import { sqlAdapter } from "./sql/sql-adapter.ts";

export const builtInAdapters: readonly Adapter[] = [
  fileAdapter,
  ftpAdapter,
  sftpAdapter,
  smtpAdapter,
  pop3Adapter,
  imapAdapter,
  httpAdapter,
  soapAdapter,
  restAdapter,
  sqlAdapter,
  amqpAdapter,
  scheduleAdapter,
  discardAdapter,
];
