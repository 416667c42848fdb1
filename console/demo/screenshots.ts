// Takes the pictures in docs/images: node bench/run.mjs console/demo/screenshots.ts
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "./chromium.ts";
import { seed, startDemo, trade } from "./demo.ts";

const tradingMs = 45_000;

const browser = await launchChromium();
const demo = await startDemo();
const stopping = new AbortController();
try {
  await seed(demo);
  const trading = trade(demo, stopping.signal);
  await sleep(tradingMs);

  const name = "on-call";
  const password = crypto.randomUUID();
  await demo.call("POST /users", { name, password, role: "administrator" });
  const page = await browser.newPage({ baseURL: demo.consoleUrl, viewport: { width: 1440, height: 900 } });
  await page.goto("/login");
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await page.locator(".recharts-area-curve").first().waitFor();
  await page.screenshot({ path: "docs/images/console-overview.png" });

  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/orchestrations/Shop.FulfilOrder");
  await page.getByRole("link", { name: "Waiting" }).first().click();
  await page.getByText("approvalLimit").waitFor();
  await page.getByRole("group", { name: "Shapes" }).press("Home");
  await page.getByRole("heading", { level: 1 }).click();
  await sleep(500);
  await page.screenshot({ path: "docs/images/console-orchestration.png" });

  stopping.abort();
  await trading;
} finally {
  await browser.close();
  await demo.stop();
}
