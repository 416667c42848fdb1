import { expect, test } from "vitest";
import { startFailingOrders } from "../support/failing-orders.ts";
import { eventually, waybill } from "../support/waybill.ts";
import { button, describeInBrowser, row, rowsOf } from "./browser.ts";

describeInBrowser(
  "suspended orchestrations in the console",
  (rig) => {
    async function open(path: string) {
      const { cwd, server } = await startFailingOrders();
      const page = await rig.newPage(server.adminUrl);
      await page.goto((await waybill(["console"], { cwd })).stdout.trim());
      await page.getByRole("heading", { name: "Overview" }).waitFor();
      await page.goto(path);
      return page;
    }

    test("a search for the suspended leads to the instances, and an order says that it has stopped", async () => {
      const page = await open("/search?status=suspended");
      await page.getByText("Not listed here: 3 suspended instances of Acme.Flow.").waitFor();
      await page.getByRole("link", { name: "Show them" }).click();
      await button(page, "Terminate all 3").waitFor();
      const rows = await rowsOf(page, "Instances");
      expect(rows.map((cells) => cells[5]!.trim())).toEqual(["Id Z1", "Id Z2", "Id F"]);

      await page.goto(`/search?key=${rows[2]![1]}`);
      await row(page, "Suspended in Acme.Flow").waitFor();
      await row(page, "Id F").getByRole("link").click();
      await page.getByRole("textbox", { name: "Body" }).getByText("many").waitFor();
      expect(await page.locator(".page-header").textContent()).toContain("Suspended later, at Acme.Flow");
    });

    test("resuming several causes asks first, and the page follows what is tried again", async () => {
      const page = await open("/suspended?q=DivideByZero");
      await page.getByText("2 instances, 1 cause (3 in all)").waitFor();
      await page.getByLabel("Filter by port or reason").fill("");
      await button(page, "Resume all 3").click();
      const dialog = page.getByRole("dialog", { name: "Resume 3 instances?" });
      await dialog.getByText("2 different causes").waitFor();
      await button(dialog, "Resume").click();
      await page.getByText("Trying 3 instances again.").waitFor();
      await page.getByText("you resumed 3 instances.").waitFor();
      expect(await page.getByText("Nothing is suspended").count()).toBe(0);
      await eventually(async () => expect((await rowsOf(page, "Causes")).map(([count]) => count)).toEqual(["2", "1"]));
    });
  },
  { seeded: false },
);
