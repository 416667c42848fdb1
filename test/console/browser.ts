import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { findChromium, launchChromium } from "../../console/demo/chromium.ts";
import { seed, startDemo, type Demo } from "../../console/demo/demo.ts";
import type { Role } from "../../src/access/index.ts";
import { skips } from "../../src/base/test-support/skipping.ts";

export const password = "a long enough password";

class Rig {
  browser!: Browser;
  demo!: Demo;
  readonly #users = new Set<string>();

  /** A page that nobody is logged in to. The test fails if a script throws, or if the security policy blocks anything. */
  async newPage(baseURL = this.demo.consoleUrl): Promise<Page> {
    const context = await this.browser.newContext({ baseURL, viewport: { width: 1440, height: 900 } });
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return page;
  }

  /** Adds a user who is named for the role, if there is none yet. */
  async user(role: Role, party?: string): Promise<string> {
    const name = [role, party].filter(Boolean).join("-").toLowerCase().replaceAll(" ", "-");
    if (!this.#users.has(name)) await this.demo.call("POST /users", { name, role, party, password });
    this.#users.add(name);
    return name;
  }

  /** Opens a path as a user of this role. */
  async open(path: string, role: Role = "administrator", party?: string): Promise<Page> {
    const page = await this.newPage();
    const data = { name: await this.user(role, party), password };
    await page.request.post("/api/login", { data, headers: { "x-waybill-console": "1" }, failOnStatusCode: true });
    await page.goto(path);
    return page;
  }
}

/** A suite with Chromium and the demo's node. Without Chromium it is skipped, except in CI, where it fails. */
export function describeInBrowser(name: string, suite: (rig: Rig) => void, { seeded = true } = {}) {
  describe.skipIf(skips(name, !findChromium() && "Chromium is not installed"))(name, () => {
    const rig = new Rig();
    beforeAll(async () => {
      rig.browser = await launchChromium();
      rig.demo = await startDemo();
      if (seeded) await seed(rig.demo);
    }, 120_000);
    afterAll(() => Promise.all([rig.browser?.close(), rig.demo?.stop()]));
    suite(rig);
  });
}

/** The text of each cell of a table, once it is shown. */
export async function rowsOf(page: Page, table: string): Promise<string[][]> {
  const rows = page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
  await rows.first().waitFor();
  return rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent ?? "")));
}

export const button = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true });

export const row = (page: Page, text: string) => page.getByRole("row").filter({ hasText: text });

/** Replaces the text of an editor. `fill` would type over a selection, for which Chromium makes styles that are blocked. */
export async function retype(page: Page, editor: string, text: string) {
  await page.getByRole("textbox", { name: editor, exact: true }).press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(text);
}
