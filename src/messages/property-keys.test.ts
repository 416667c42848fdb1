import { expect, test } from "vitest";
import { propertyKey } from "./property-keys.ts";

test.each([
  ["BTS", "2003/system-properties"],
  ["FILE", "2003/file-properties"],
  ["XMLNORM", "2003/xmlnorm-properties"],
  ["FTP", "2003/ftp-properties"],
  ["HTTP", "2003/http-properties"],
  ["SMTP", "2003/smtp-properties"],
  ["POP3", "2003/pop3-properties"],
  ["WCF", "2006/01/Adapters/WCF-properties"],
  ["ErrorReport", "2005/error-report"],
])("CTX-11 %s stands for BizTalk's namespace %s", (prefix, namespace) => {
  expect(propertyKey(`http://schemas.microsoft.com/BizTalk/${namespace}`, "Name")).toBe(`${prefix}.Name`);
});
