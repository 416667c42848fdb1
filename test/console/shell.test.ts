import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { withProvider } from "../../src/api/test-support/identity-provider.ts";
import { button, describeInBrowser, password, row, rowsOf } from "./browser.ts";

describeInBrowser(
  "logging in and administering in the console",
  (rig) => {
    test("a login link leads to the overview, once", async () => {
      const link = await rig.demo.loginLink();
      const [first, second] = [await rig.newPage(), await rig.newPage()];
      await first.goto(link);
      await first.getByRole("heading", { name: "Overview" }).waitFor();
      await second.goto(link);
      expect(await second.getByRole("alert").textContent()).toContain("That link has been used");
    });

    test("a password leads on to the view that was asked for, and logging out ends the session", async () => {
      const page = await rig.newPage();
      await page.goto("/instances?status=waiting");
      await page.getByLabel("Name").fill(await rig.user("reader"));
      await page.getByLabel("Password").fill("not the password");
      await page.keyboard.press("Enter");
      await page.getByRole("alert").waitFor();
      await page.getByLabel("Password").fill(password);
      await page.keyboard.press("Enter");
      expect(await page.getByLabel("Any status").inputValue()).toBe("waiting");

      await page.getByRole("button", { name: "Log out" }).click();
      await page.waitForURL("/login");
      expect((await page.request.get("/api/session")).status()).toBe(401);
    });

    test("single sign-on leads through the provider to the view that was asked for", async () => {
      const page = await rig.newPage((await withProvider({ consoleFolder: resolve("dist/console") })).url);
      await page.goto("/suspended?q=Billing");
      await page.getByRole("link", { name: "Continue with single sign-on" }).click();
      await page.locator("[name=login]").fill("a1");
      await page.locator("[name=password]").fill("any");
      await button(page, "Sign-in").click();
      await button(page, "Continue").click();
      await page.getByText("on-call").waitFor();
      expect(page.url()).toMatch(/\/suspended\?q=Billing$/);
    });

    test("a session that ends leads to the login", async () => {
      const page = await rig.open("/suspended", "operator");
      await page.getByText("Nothing is suspended").waitFor();
      await rig.demo.call("DELETE /users/:name/sessions", { name: "operator" });
      await page.getByRole("heading", { name: "Log in to Waybill" }).waitFor();
      expect(new URL(page.url()).searchParams.get("next")).toBe("/suspended");
    });

    test("the keyboard reaches the pages and the theme, which is remembered", async () => {
      const page = await rig.open("/");
      await page.getByRole("heading", { name: "Overview" }).waitFor();
      await page.keyboard.type("gs");
      await page.waitForURL("/suspended");
      await page.keyboard.press("Control+k");
      await page.getByRole("combobox", { name: "Find anything" }).fill("light and dark");
      await page.keyboard.press("Enter");
      await page.reload();
      expect(await page.evaluate("getComputedStyle(document.documentElement).colorScheme")).toBe("dark");
    });

    test("a secret is written, and never sent back", async () => {
      const page = await rig.open("/secrets");
      await button(page, "Add a secret").click();
      await page.getByLabel("Name").fill("BILLING_PASSWORD");
      await page.getByLabel("Value").fill("not for the eye");
      const listed = page.waitForResponse("**/api/secrets");
      await button(page, "Save").click();
      expect(await (await listed).text()).not.toContain("not for the eye");
      await row(page, "BILLING_PASSWORD").waitFor();
      expect(await page.content()).not.toContain("not for the eye");
    });

    test("a party is added and given a token, and a form that is refused keeps what was typed", async () => {
      const page = await rig.open("/parties");
      await button(page, "Add a party").click();
      await page.getByLabel("Name", { exact: true }).fill("Example Cycles");
      await page.getByLabel("Aliases").fill("2000000000015");
      await button(page, "Add").click();
      expect(await page.getByRole("alert").textContent()).toContain("Write it as qualifier = value");
      await page.getByLabel("Aliases").fill("GLN = 2000000000015\r\n\n");
      await button(page, "Add").click();
      await row(page, "GLN 2000000000015").waitFor();

      await page.goto("/users");
      await button(page, "Make a token").click();
      await page.getByLabel("Name").fill("dealer");
      await page.getByRole("combobox", { name: "Role" }).selectOption("partner");
      await page.getByRole("combobox", { name: "Party" }).waitFor();
      await button(page, "Make it").click();
      const headers = { authorization: `Bearer ${await page.locator(".notice pre").textContent()}` };
      const session = await fetch(`${rig.demo.consoleUrl}/api/session`, { headers });
      expect(await session.json()).toMatchObject({ name: "dealer", role: "partner", party: "Example Cycles" });
    });

    test("a bundle is deployed and rolled back, each after a look at what would change", async () => {
      const { demo } = rig;
      appendFileSync(
        join(demo.folder, "shipping/waybill.yaml"),
        "sendPortGroups:\n  Carriers: { members: [RoadFreight] }\n",
      );
      await demo.waybill("export", "shipping", "--output", "shipping.zip");
      const page = await rig.open("/applications");
      const changes = () => page.getByRole("list", { name: "What would change" }).textContent();
      await button(page, "Deploy").click();
      await page.getByLabel("Bundle", { exact: true }).setInputFiles(join(demo.folder, "shipping.zip"));
      expect(await changes()).toMatch(/added.*Carriers/);
      await button(page.getByRole("dialog"), "Deploy").click();
      await page.getByText("Deployed Shipping.").waitFor();

      await page.goto("/applications/Shipping?tab=deployments");
      await button(page, "Roll back").click();
      expect(await changes()).toMatch(/removed.*Carriers/);
      await button(page.getByRole("dialog"), "Roll back").click();
      await row(page, "Rolled").waitFor();
      expect((await rowsOf(page, "Releases"))[0]![0]).toBe("1 current");
    });
  },
  { seeded: false },
);
