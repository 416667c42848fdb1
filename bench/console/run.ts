// How long the console's pages take, and a bulk resume, beside suspended work:
// npm run build && node bench/run.mjs bench/console/run.ts [suspended]
// WAYBILL_STORE may name a store that bench/tracking/search.ts has filled with FILL_ONLY=1.
import { launchChromium } from "../../console/demo/chromium.ts";
import { outage, seed, startDemo } from "../../console/demo/demo.ts";

const count = Number(process.argv[2] ?? 10_000);
const rounds = 2;

const browser = await launchChromium();
const demo = await startDemo(process.env.WAYBILL_STORE);
try {
  await seed(demo);
  await outage(demo, count);
  const [failed] = (await demo.call("GET /instances", { service: "Billing" })).items;
  const page = await browser.newPage({ baseURL: demo.consoleUrl });
  await page.goto(await demo.loginLink());

  const views = [
    ["Overview", "/", ".recharts-area-curve"],
    ["Suspended", "/suspended", "tbody tr"],
    ["Instances", "/instances?status=suspended", "tbody tr"],
    ["Search", "/search?key=4711", "tbody tr"],
    ["Activities", "/activities", "tbody tr"],
    ["Message", `/messages/${failed!.messageId}`, ".cm-line"],
    ["Flow", "/applications/Orders", ".flow-node"],
    ["Orchestration", "/orchestrations/Shop.FulfilOrder", ".shape"],
    ["Map", "/applications/Orders/map?path=OrderToInvoice.btm", ".functoid"],
  ] as const;
  for (const [name, path, lastToAppear] of views) {
    const times: number[] = [];
    for (let round = 0; round < rounds; round++) {
      await page.goto(path, { waitUntil: "commit" });
      const shown = await page.waitForFunction(
        (selector) => document.querySelector(selector) && performance.now(),
        lastToAppear,
      );
      times.push(Math.round((await shown.jsonValue()) as number));
    }
    console.log(`${name.padEnd(14)} ${times.join(", ")} ms for a whole load`);
  }

  await page.goto("/suspended?q=RoadFreight");
  const resume = page.getByRole("button", { name: "Resume", exact: true });
  await resume.waitFor();
  const start = performance.now();
  await resume.click();
  await page.getByText(/^Trying .* again/).waitFor();
  console.log(`Resuming ${count}: ${Math.round(performance.now() - start)} ms from the click to the answer`);
} finally {
  await browser.close();
  await demo.stop();
}
