import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeInBrowser, rowsOf } from "./browser.ts";

describeInBrowser("activities", (rig) => {
  test("F11 an operator finds order 4711 by its number, and sees how far it has come and its messages", async () => {
    const page = await rig.open("/activities", "operator");
    await page.getByLabel("Find by business key").fill("4711");
    await page.getByRole("link", { name: "4711" }).click();
    const milestones = await rowsOf(page, "Milestones");
    expect(milestones.map(([name, reached]) => [name, reached === "Not yet"])).toEqual([
      ["Received", false],
      ["ApprovalAsked", false],
      ["Approved", true],
      ["Billed", true],
    ]);
    await page.getByRole("table", { name: "Messages" }).getByRole("link").first().click();
    await page.waitForURL(/\/messages\//);
  });

  test("a row of a pivot table leads to its instances", async () => {
    const page = await rig.open("/activities/Order?view=Sales&tab=totals", "reader");
    expect((await rowsOf(page, "Totals")).map((cells) => cells.slice(0, 2))).toEqual([
      ["Received", "24"],
      ["Awaiting approval", "2"],
      ["Billed", "28"],
      ["Total", "54"],
    ]);
    await page.getByRole("link", { name: "Awaiting approval" }).click();
    expect((await rowsOf(page, "Instances")).map(([id]) => id).toSorted()).toEqual(["4711", "4721"]);
  });

  test("a slip in a filter is not taken for something missing", async () => {
    const page = await rig.open(`/activities/Order?view=Sales&where=${encodeURIComponent("Totl > 1")}`, "reader");
    await page.getByText("This was not understood").waitFor();
  });

  test("a filter on a duration is told its unit", async () => {
    const page = await rig.open(`/activities/Order?view=Sales&where=${encodeURIComponent("tobill > 1")}`, "reader");
    await page.getByText("ToBill is in minutes").waitFor();
  });

  test("a partner sees only its own, in which markup and a formula stay text", async () => {
    const [party, markup] = ["Example Traders", '=1+1<img src=x onerror="throw 1">'];
    await rig.demo.call("PUT /parties/:name", { name: party });
    const events = [{ activity: "Order", id: "9001", begin: true, set: { Customer: party, Region: markup } }];
    await rig.demo.call("POST /bam/events", { events });
    const page = await rig.open("/activities/Order?view=Sales", "partner", party);
    expect((await rowsOf(page, "Instances")).map((cells) => cells.slice(0, 4))).toEqual([
      ["9001", "Active", party, markup],
    ]);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Export CSV" }).click(),
    ]);
    expect(readFileSync(await download.path(), "utf8").split("\r\n")[1]).toMatch(/^9001,Example Traders,"'=1\+1<img/);
  });
});
