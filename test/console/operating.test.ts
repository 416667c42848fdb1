import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { outage } from "../../console/demo/demo.ts";
import { order, parcel } from "../../console/demo/documents.ts";
import { scratchFolder } from "../../src/base/test-support/scratch.ts";
import { eventually } from "../support/waybill.ts";
import { button, describeInBrowser, retype, row, rowsOf } from "./browser.ts";

const events = (page: Page) => page.getByRole("list", { name: "Events" });

describeInBrowser("operating in the console", (rig) => {
  const suspendedAt = async (service: string) =>
    (await rig.demo.call("GET /instances/causes", {})).items.find((one) => one.service === service)?.count ?? 0;
  const firstOf = async (service: string) =>
    (await rig.demo.call("GET /instances", { service, status: "suspended" })).items[0]!;
  const stoppedAtBreakpoint = async (orderId: number) => {
    const page = await rig.open("/orchestrations/Shop.FulfilOrder");
    await button(page, "Breakpoint before Build invoice").click();
    await button(page, "Clear 1 breakpoint").waitFor();
    await rig.demo.post("/orders", order(orderId));
    await page.getByRole("link", { name: /At the breakpoint/ }).click();
    return page;
  };

  test("job 10: an operator finds 4,000 failures by their cause and resumes them, and the record names who did", async () => {
    const { demo } = rig;
    const before = demo.delivered.get("/road")!;
    await outage(demo, 4_000);
    const { messageId } = await firstOf("RoadFreight");

    const page = await rig.open("/", "operator");
    await page.getByRole("link", { name: "Suspended 4,028" }).click();
    expect((await rowsOf(page, "Causes")).map(([count, cause]) => [count, cause])).toEqual([
      ["4,000", expect.stringMatching(/^RoadFreight.*answered 503/)],
      ["24", expect.stringMatching(/^Billing/)],
      ["3", expect.stringMatching(/^DepotDrop/)],
      ["1", expect.stringMatching(/^PartnerDrop/)],
    ]);
    await button(row(page, "RoadFreight"), "Resume").click();
    await page.getByText("Trying 4,000 instances again.").waitFor();
    await eventually(() => expect(demo.delivered.get("/road")).toBe(before + 4_000), 90_000);
    expect(await suspendedAt("Billing")).toBe(24);

    await page.goto(`/messages/${messageId}`);
    await events(page).getByText("Resumed at RoadFreight by operator").waitFor();
    const [record] = await rowsOf(await rig.open("/audit?operation=instances.resume"), "Audit trail");
    expect(record!.slice(1)).toEqual([
      "operator password",
      "instances.resume",
      "Done",
      expect.stringContaining("done 4000"),
    ]);
  }, 180_000);

  test("the keyboard selects work, and terminating it asks first", async () => {
    const page = await rig.open("/instances?service=Billing", "operator");
    await rowsOf(page, "Instances");
    await page.keyboard.type("jxjx");
    await button(page, "Terminate").click();
    const dialog = page.getByRole("dialog", { name: "Terminate 2 instances?" });
    expect(await suspendedAt("Billing")).toBe(24);
    await button(dialog, "Terminate").click();
    await page.getByText("Terminated 2 instances.").waitFor();
    expect(await suspendedAt("Billing")).toBe(22);
  });

  test("a message that did not route shows the test that failed, and is repaired as a new, linked message", async () => {
    const { messageId } = await firstOf("DepotDrop");
    const page = await rig.open(`/messages/${messageId}`);
    const nearest = page.getByRole("region", { name: "Why did this not route?" });
    await nearest.getByText('It wants Carrier == "Air", and the message has "Rail".').waitFor();
    expect(await page.getByRole("region", { name: "What the filters saw" }).textContent()).toMatch(
      /BTS\.MessageType.*CarrierRail/,
    );

    await button(page, "Repair").click();
    await retype(page, "New body", parcel(113, "Air"));
    await button(page, "Resubmit").click();
    await events(page).getByText("Sent by AirFreight").waitFor();
    await page.locator(".page-header").getByText("Completed").waitFor();
    expect(page.url()).not.toContain(messageId);
    expect(await events(page).textContent()).toMatch(
      /Repaired at DepotDrop by administrator.*Published by DepotDrop.*Carrier Air.*this one/,
    );

    const landed = page.url();
    await page.goto(`/messages/${messageId}`);
    await page.getByRole("textbox", { name: "Body" }).getByText("Rail").waitFor();
    await events(page).getByRole("listitem").filter({ hasText: "Passed the pipeline of" }).getByRole("link").click();
    await page.getByText("This went on as the message").waitFor();
    await page.getByRole("link", { name: "Open" }).click();
    await page.waitForURL(landed);
  });

  test("an order that is done itself shows that its invoice is suspended, and resumes that", async () => {
    const invoice = await firstOf("Billing");
    const [received] = (await rig.demo.call("GET /messages/:id/timeline", { id: invoice.messageId })).events;
    const page = await rig.open(`/search?key=${received!.messageId}`, "operator");
    await row(page, "Suspended later, at Billing").waitFor();
    await row(page, "Suspended later, at Billing").getByRole("link").click();
    await page.getByText("On its path: Suspended at Billing.").waitFor();
    expect(await page.locator(".page-header").textContent()).toContain("Suspended later, at Billing");
    await button(page, "Resume").click();
    await events(page).getByText("Sent by Billing").waitFor();
  });

  test("a reader is shown no content, and offered no action and no administration", async () => {
    const page = await rig.open(`/messages/${(await firstOf("DepotDrop")).id}`, "reader");
    await page.getByText("the message has another value").first().waitFor();
    await events(page).getByText("Suspended at").waitFor();
    expect(await page.locator("body").textContent()).not.toMatch(/Rail|Resume|Repair|Terminate|Audit trail/);
    await page.goto("/users");
    await page.getByText("Your role cannot see this").waitFor();
  });

  test("markup in a body, a file name or a property stays text", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    await rig.demo.drop("shipping", `${markup}.xml`, parcel(1, `<![CDATA[${markup}]]>`));
    const { messageId } = await eventually(async () => {
      const { items } = await rig.demo.call("GET /instances", { service: "DepotDrop" });
      expect(items.at(-1)!.reason).toContain(markup);
      return items.at(-1)!;
    });
    const page = await rig.open(`/messages/${messageId}`);
    for (const card of ["Body", "Context", "Path", "Why did this not route?"])
      await page.getByRole("region", { name: card }).getByText(markup).first().waitFor();
    expect(await page.locator("main img").count()).toBe(0);

    await page.goto(`/instances?service=DepotDrop&code=${encodeURIComponent(markup)}`);
    await button(page, markup).click();
    await row(page, markup).waitFor();
    expect(await page.locator("main img").count()).toBe(0);
  });

  test("a large body is previewed a window at a time", async () => {
    await rig.demo.drop("orders", "large.xml", `<a>${"a line of text\n".repeat(400_000)}`);
    const { messageId } = await eventually(async () => {
      const { items } = await rig.demo.call("GET /instances", { service: "PartnerDrop", status: "suspended" });
      expect(items).toHaveLength(2);
      return items[1]!;
    });
    const page = await rig.open(`/messages/${messageId}`);
    await page.getByText("0 B to 64 KB of 5.7 MB").waitFor();
    const read = page.waitForResponse(/preview.*offset=65536/);
    await button(page, "Later").click();
    expect((await (await read).body()).length).toBeLessThan(100_000);

    await button(page, "Repair").click();
    const file = join(scratchFolder({ "mended.xml": "x".repeat(17 * 1024 * 1024) }), "mended.xml");
    await page.getByLabel("The new body").setInputFiles(file);
    await button(page, "Resubmit").click();
    await page.getByText("This file has 17 MB. A new body may have at most 16 MB.").waitFor();
  });

  test("a port is stopped in the diagram, where its messages are then seen to wait", async () => {
    const page = await rig.open("/applications/Shipping", "operator");
    await page.getByRole("button", { name: "AirFreight" }).click();
    const inspector = page.getByRole("complementary", { name: "AirFreight" });
    await button(inspector, "Stop").click();
    await page.getByText("AirFreight is stopped.").waitFor();
    await rig.demo.post("/parcels", parcel(3));
    await page.getByRole("button", { name: /AirFreight.*stopped 1 waiting/ }).waitFor();
    await button(inspector, "Start").click();
    await page.getByRole("button", { name: "waiting" }).waitFor({ state: "detached" });
  });

  test("an instance stops at a breakpoint that is set on the diagram, with its path and variables", async () => {
    const page = await stoppedAtBreakpoint(6_002);
    const shapes = (progress: string) => page.locator(`.shape[data-progress=${progress}] strong`).allTextContents();
    await page.getByText("approvalLimit").waitFor();
    expect(await shapes("suspended")).toEqual(["Build invoice"]);
    expect(await shapes("ran")).toEqual(["Receive order", "Price the order", "Call Pricing", "Large order?"]);

    await button(page, "Clear 1 breakpoint").click();
    await button(page, "Resume").click();
    await page.getByRole("heading", { name: "Completed" }).waitFor();
    await eventually(async () => expect(await shapes("ran")).toContain("Send pick list"));
  });

  test("a terminated instance shows where it stood, and its order does not pass for completed", async () => {
    const page = await stoppedAtBreakpoint(6_003);
    await button(page, "Clear 1 breakpoint").click();
    await button(page, "Terminate").click();
    await button(page.getByRole("dialog"), "Terminate").click();
    await page.getByRole("heading", { name: "Terminated" }).waitFor();
    expect(await page.locator(".shape[data-progress=terminated] strong").allTextContents()).toEqual(["Build invoice"]);
    const found = await rig.open("/search?key=6003");
    await found.getByText("later, at Shop.FulfilOrder").first().waitFor();
  });

  test("a selected shape shows its place, and to an administrator its code", async () => {
    const page = await rig.open("/orchestrations/Shop.FulfilOrder");
    const code = page.getByRole("region", { name: "Selected shape" }).locator("pre");
    await button(page, "Show Large order?").click();
    expect(await code.textContent()).toBe("if (priced.Total > approvalLimit)");
    await button(page, "Show Call Pricing").click();
    expect(await code.textContent()).toContain("\n    policy.Execute(fact);\n");

    const reader = await rig.open("/orchestrations/Shop.FulfilOrder", "reader");
    await button(reader, "Show Large order?").click();
    expect(await reader.getByRole("region", { name: "Selected shape" }).textContent()).toMatch(
      /^Large order\?Decide · FulfilOrder\.odx:\d+$/,
    );
  });

  test("a map shows what feeds a field, and runs on a sample", async () => {
    const page = await rig.open("/applications/Orders?tab=artifacts");
    await page.getByRole("link", { name: "Shop.OrderToInvoice" }).click();
    await button(page, "Net").click();
    expect((await page.locator(".mapper button[data-lit=true]").allTextContents()).toSorted()).toEqual(
      ["Quantity", "Price", "Multiplication", "Cumulative Sum", "Round", "Net"].toSorted(),
    );
    await retype(page, "Sample 1", order(4_700));
    await button(page, "Run").click();
    expect(await page.getByRole("textbox", { name: "Result 1" }).textContent()).toMatch(/INV-4700.*>SD1100</);
  });

  test("a policy is read as rules and tested, and each version decides in its own way", async () => {
    const page = await rig.open("/policies", "operator");
    await page.getByRole("link", { name: "Pricing" }).click();
    const discount = async () => {
      await retype(page, "Fact 1", order(4_711));
      await button(page, "Run").click();
      return /Discount>([\d.]+)/.exec((await page.getByRole("textbox", { name: "Result 1" }).textContent())!)![1];
    };
    expect(await discount()).toBe("0.12");
    expect(await page.locator("[data-fired=true] code").allTextContents()).toEqual([
      "order.Total >= 8000",
      "order.Discount = 0.12",
    ]);
    await page.getByRole("link", { name: "1.0" }).click();
    await page.getByRole("heading", { name: "1 rule" }).waitFor();
    expect(await discount()).toBe("0.05");
  });
});
