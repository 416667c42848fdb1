import { expect, test } from "vitest";
import { shownCode } from "./shown-code.ts";

test.each([
  ['order(FTP.Password) = "hunter2"; n = 1;', 'order(FTP.Password) = "******"; n = 1;'],
  ['apiKey =\n  @"hunter""2";', 'apiKey =\n  "******";'],
  ['Open("Server=db;Password=hunter2", "T");', 'Open("Server=db;Password=******", "T");'],
  ['address = "ftp://shop:hunter2@host/in";', 'address = "ftp://shop:******@host/in";'],
  ['password = Settings.Read("Ftp");', 'password = Settings.Read("Ftp");'],
])("%s is shown as %s", (code, shown) => {
  expect(shownCode(code)).toBe(shown);
});
