import { describe, expect, inject, onTestFinished, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { run } from "../support/scripted-model.ts";
import { teamForSuite } from "../support/team.ts";

const { chromium, isolating } = inject("machine");

describe.skipIf(!chromium || !isolating)("the search page", () => {
  const team = teamForSuite();

  test("finds, filters, lists forks, opens the step, and never shows a failure as no hits", async () => {
    const { admin } = team;
    const { id: projectId } = await admin.mutate("projects.create", { kind: "empty", name: "Storefront" });
    const filler = { text: "Still looking.\n\n".repeat(40), ...run("true") };
    const steps = [
      { text: "The nginx proxy drops <img src=x onerror=alert(1)> uploads. 部署nginx配置", ...run("true") },
      filler,
      run("printf 'ngi%s: configuration file test is successful' nx # check nginx"),
      filler,
    ];
    const { id } = await team.session(admin, steps, projectId);
    await admin.mutate("sessions.rename", { id, title: "Mend large uploads" });
    const fork = await admin.mutate("travel.fork", { id });
    await team.session(await team.join("Bea"), [{ text: "My own nginx.", ...run("true") }]);

    const browser = await launch(chromium);
    onTestFinished(() => browser.close());
    const { page, problems } = await openPage(browser, team.url, admin.cookie);
    const field = page.getByLabel("Search sessions", { exact: true });
    const hits = page.getByLabel("Hits").locator("> li");
    const isInSight = (locator) =>
      locator.evaluate(
        (one) => one.getBoundingClientRect().top > 0 && one.getBoundingClientRect().bottom < innerHeight,
      );
    await page.goto("/");
    await page.getByRole("link", { name: "Search", exact: true }).click();
    await field.waitFor();
    await capture(page, "search-empty");
    await field.fill("nginx");
    await expect.poll(() => hits.count()).toBe(3);
    expect(await hits.first().innerText()).toContain("<img src=x onerror=alert(1)>");
    expect(await hits.first().locator("mark").allInnerTexts()).toEqual(["nginx", "nginx"]);
    await capture(page, "search-hits");

    await page.getByLabel("What to search").selectOption("result");
    await expect.poll(() => hits.count()).toBe(1);
    await hits.getByText("Result of terminal").click();
    const call = page.locator('[aria-current="step"]', { hasText: "test is successful" });
    await expect.poll(() => isInSight(call)).toBe(true);

    await page.goBack();
    await hits.waitFor();
    expect([await field.inputValue(), await page.getByLabel("What to search").inputValue()]).toEqual([
      "nginx",
      "result",
    ]);
    await field.fill("tidy");
    await page.getByText("Nothing matches").waitFor();
    await capture(page, "search-nothing");
    await page.getByRole("button", { name: "Clear the filters" }).click();
    await hits.getByRole("link", { name: "Also in Mend large uploads (fork)" }).click();
    await expect.poll(() => isInSight(page.locator('[aria-current="location"]', { hasText: "Tidy up" }))).toBe(true);
    expect(page.url()).toContain(fork.id);
    await capture(page, "search-opened");

    await page.route("**/api/trpc/*search.find*", (route) => route.abort());
    await page.getByLabel("Message", { exact: true }).fill("/find 配置");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("cannot be reached").waitFor();
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    expect(await hits.locator("mark").innerText()).toBe("配置");
    expect(problems).toEqual([]);
  });
});
