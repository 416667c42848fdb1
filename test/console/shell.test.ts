import { expect, test } from "vitest";
import { describeInBrowser, password } from "./browser.ts";

describeInBrowser(
  "the console's shell",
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
  },
  { seeded: false },
);
