import { expect, test } from "vitest";
import { approval, parcel } from "../../console/demo/documents.ts";
import { eventually } from "../support/waybill.ts";
import { describeInBrowser, row, rowsOf } from "./browser.ts";

describeInBrowser("tracking in the console", (rig) => {
  test('job 11: "where is order 4711?" is answered by its number, with every step, body and policy version', async () => {
    const page = await rig.open("/");
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("4711");
    await page.keyboard.press("Enter");
    await page.waitForURL("/search?key=4711");
    const received = page.getByRole("table", { name: "Messages" }).getByRole("row", { name: "WebShop" });
    expect(await received.textContent()).toMatch(/Waiting in Shop\.FulfilOrder.*Order.*4711/);

    await received.click();
    const events = page.getByRole("list", { name: "Events" });
    await events.getByText("Sent by ApprovalRequests").waitFor();
    await events.getByRole("link", { name: /Pricing \d+\.\d+/ }).waitFor();
    await page.getByText("<Id>4711</Id>").waitFor();
    await rig.demo.post("/approvals", approval(4711));
    for (const step of ["Sent by Billing", "Sent by Warehouse", "Completed Shop.FulfilOrder"])
      await events.getByText(step).waitFor();
  });

  test("a search has a link, keeps markup as text, and shows an operator only the key that was given", async () => {
    const key = "P-<img src=x onerror=alert(1)>";
    await rig.demo.post("/parcels", parcel(900, "Air").replace("P-900", key.replace("<", "&lt;")));
    const page = await rig.open(`/search?${new URLSearchParams({ key, port: "Parcels", period: "1h" })}`, "operator");
    expect((await rowsOf(page, "Messages")).map((cells) => cells[4]!.trim())).toEqual([`ParcelId ${key}`]);
    await page.getByLabel("Any status").selectOption("suspended");
    await page.getByText("No tracked message matches").waitFor();
    await page.getByLabel("Business key").fill("");
    await eventually(async () => expect(await rowsOf(page, "Messages")).toHaveLength(3));
  });

  test("an alert shows its incidents, which lead to their notices", async () => {
    const page = await rig.open("/alerts", "reader");
    const incident = page.getByRole("table", { name: "Incidents" }).getByRole("row", { name: "suspended at Billing" });
    await incident.waitFor();
    await eventually(async () =>
      expect((await rowsOf(page, "Alerts")).map(([name, status]) => `${name} ${status}`)).toContain(
        "Suspended work Raised",
      ),
    );
    await eventually(() => expect(rig.demo.delivered.get("/on-call")).toBe(3));
    await incident.getByRole("link", { name: "Show" }).click();
    await row(page, "Suspended work → OnCall").waitFor();

    await page.goto("/");
    await page.getByRole("alert").getByText("Suspended work").waitFor();
    await page.getByRole("navigation").getByRole("link", { name: "Alerts 1 raised" }).waitFor();
  });

  test("a partner starts at its own messages, and is refused the rest", async () => {
    await rig.demo.call("PUT /parties/:name", { name: "Road Carrier", sendPorts: ["RoadFreight"] });
    await rig.demo.call("PUT /parties/:name", { name: "Air Carrier", sendPorts: ["AirFreight"] });
    await rig.demo.post("/parcels", parcel(901, "Road"));
    await rig.demo.post("/parcels", parcel(902, "Air"));
    for (const carrier of ["Road", "Air"]) {
      const page = await rig.open("/", "partner", `${carrier} Carrier`);
      await page.getByRole("heading", { name: `Messages of ${carrier} Carrier` }).waitFor();
      const seen = (await rowsOf(page, "Messages")).map(
        ([, way, , keys]) => `${way!.trim()} ${/Carrier \w+/.exec(keys!)?.[0]}`,
      );
      expect(new Set(seen)).toEqual(new Set([`To you Carrier ${carrier}`]));
      const asked = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
      expect(asked.join()).toContain("/api/portal");
      expect(asked.join()).not.toContain("/api/overview");
      await page.goto("/search");
      await page.getByText("It needs the role administrator, operator or reader.").waitFor();
      await page.getByText("Your role cannot see this").waitFor();
    }
  });
});
