import { createHmac } from "node:crypto";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { ideForSuite } from "../support/ide.ts";
import { run } from "../support/scripted-model.ts";
import { teamForSuite } from "../support/team.ts";

const { docker, chromium, isolating } = inject("machine");

describe.skipIf(!docker || !chromium)("schedules", { timeout: 120_000 }, () => {
  const ide = ideForSuite(chromium);

  test("a schedule is previewed, saved, triggered by its webhook, and reports to the inbox", async () => {
    await ide.client.mutate("projects.create", { kind: "empty", name: "Site" });
    const { page, button } = await ide.page();
    await page.goto("/schedules");
    await button("New schedule").click();
    await page.getByLabel("Name").fill("A first thought");
    await page.mouse.click(5, 5);
    await button("Discard").click();
    await button("New schedule").click();
    await page.getByLabel("Name").fill("Triage");
    await page.keyboard.press("Escape");
    await button("Keep editing").waitFor();
    await capture(page, "dialog-discard");
    await button("Keep editing").click();
    expect(await page.getByLabel("Name").inputValue()).toBe("Triage");
    await page.getByLabel("Prompt").fill("Look at the new issue, and say what it needs.");
    await page.getByLabel("Time zone").fill("Europe/Berlin");
    await page.getByLabel("When", { exact: true }).fill("weekdays at 9am");
    await page.getByText(/^Next: (.*9:00\sAM){3}$/).waitFor();
    await capture(page, "schedule-form");
    await page.getByLabel("On a webhook").check();
    await button("Save").click();
    const secret = await page.getByLabel("Secret for requests").inputValue();
    const address = await page.getByLabel("Webhook address").inputValue();
    await capture(page, "schedule-secret");
    await button("Done").click();

    ide.model.play(run("rm -rf .git"), { text: "It needs a **test case**." });
    const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update("{}").digest("hex")}` };
    expect((await fetch(address, { method: "POST", body: "{}", headers })).status).toBe(202);
    await page.getByRole("link", { name: "Inbox 1" }).click();
    await page.getByText("test case").waitFor();
    await capture(page, "schedule-inbox");
    await page.getByRole("link", { name: "Triage" }).click();
    await page.getByRole("list", { name: "Runs" }).getByText("Nobody is there to approve").waitFor();
    await capture(page, "schedule-history");
    await page.getByRole("link", { name: "Open the session" }).click();
    await page.getByText("Scheduled", { exact: true }).waitFor();
    await capture(page, "schedule-session");
  });
});

describe.skipIf(!chromium || !isolating)("a schedule that the agent makes", { timeout: 120_000 }, () => {
  const team = teamForSuite(() => ({ TZ: "UTC" }));

  test("is in the time zone of each person's browser", async () => {
    const browser = await launch(chromium);
    onTestFinished(() => browser.close());
    const people = { "Europe/Berlin": team.admin, "Asia/Taipei": await team.join("Bea") };
    for (const [timezoneId, person] of Object.entries(people)) {
      const { id } = await team.session(person);
      const { page, problems } = await openPage(browser, team.url, person.cookie);
      await (await page.context().newCDPSession(page)).send("Emulation.setTimezoneOverride", { timezoneId });
      await page.goto(`/sessions/${id}`);
      const create = { action: "create", prompt: "Run the tests", schedule: "每天9点" };
      team.model.play({ calls: [["cronjob", create]] }, { text: "It is set." });
      await page.getByLabel("Message", { exact: true }).fill("Run the tests daily at 9");
      await page.keyboard.press("Enter");
      await page
        .getByRole("button", { name: /^Allow/ })
        .first()
        .click();
      await page.getByRole("button", { name: /^Added a schedule/ }).click();
      await page.getByText(new RegExp(`${timezoneId} · Next: .*9:00\\sAM`)).waitFor();
      await page.getByText("It is set.").waitFor();
      await capture(page, "schedule-by-agent");
      expect(problems).toEqual([]);
    }
  });
});
