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

  test("a hit opens unfolded and marked at its very place, for the owner and for a reader", async () => {
    const { admin } = team;
    const lines = (word) =>
      Array.from({ length: 300 }, (_, at) => (at === 150 ? `the ${word} is here` : `line ${at + 1}`));
    const calls = [
      ...["seq 99", "seq 98", "seq 97"].map((command) => ["terminal", { command }]),
      ["terminal", { command: "seq 150; echo oka''pi; seq 149" }],
      ["write_file", { path: "long.txt", content: lines("quagga").join("\n") }],
      ["terminal", { command: "seq 96" }],
    ];
    const reply = `${lines("**narwhal**").join("\n\n")}\n\n\`\`\`js\n${lines("axolotl").join("\n")}\n\`\`\``;
    const { id, admit } = await team.session(admin, [{ calls }, { text: reply, ...run("true") }]);
    await admin.mutate("sessions.rename", { id, title: "Zoo census" });
    const reader = await team.join("Cem");
    await admit(reader, "view");

    const browser = await launch(chromium);
    onTestFinished(() => browser.close());
    for (const { cookie } of [reader, admin]) {
      const { page, problems } = await openPage(browser, team.url, cookie);
      const open = async (query, kind) => {
        await page.goto(`/search?${new URLSearchParams({ q: query, kind })}`);
        await page.getByLabel("Hits").getByRole("link").first().click();
      };
      /** The marked words, if nothing covers them and no box has scrolled them away. */
      const marked = () =>
        page.evaluate(() => {
          const place =
            document.querySelector("mark[aria-current]") ?? [...(CSS.highlights.get("search-hit") ?? [])][0];
          if (!place) return undefined;
          const { x, y, width, height } = (place as Range).getBoundingClientRect();
          const holder = place instanceof Element ? place : (place.startContainer.parentElement as Element);
          const onTop = (holder.getRootNode() as Document).elementFromPoint(x + width / 2, y + height / 2);
          return onTop === holder && (place instanceof Element ? place.textContent : String(place));
        });
      for (const [word, kind] of [
        ["narwhal", "assistant"],
        ["axolotl", "assistant"],
        ["quagga", "call"],
        ["okapi", "result"],
      ]) {
        await open(word, kind);
        await expect.poll(marked, { timeout: 20_000 }).toBe(word);
        expect(await page.getByRole("log").locator('[aria-current="step"], [aria-current="location"]').count()).toBe(1);
        if (cookie === admin.cookie) await capture(page, `search-at-${word}`, { keepsWidth: true });
      }
      await page.getByRole("button", { name: "Show the whole call" }).click();
      await page.getByText("Exit code 0").waitFor();

      await page.goto("/search?q=census");
      expect(await page.getByLabel("Hits").locator("mark").innerText()).toBe("census");
      await capture(page, "search-title");
      await page.goto(`/sessions/${id}?step=9999&result=gone&mark=(&nth=-1`);
      await page.getByRole("region", { name: "Receipt" }).waitFor();
      expect(problems).toEqual([]);
    }
  }, 240_000);
});
