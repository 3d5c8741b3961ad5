import { describe, expect, inject, test } from "vitest";
import { capture } from "../support/browser.ts";
import { ideForSuite } from "../support/ide.ts";
import { run } from "../support/scripted-model.ts";
import { skillText } from "../support/skills.ts";

const { docker, chromium } = inject("machine");
const done = { text: "Done." };

describe.skipIf(!docker || !chromium)("evals", { timeout: 120_000 }, () => {
  const ide = ideForSuite(chromium);

  test("a session is saved as a task, on which a proposed skill is tried before it is accepted", async () => {
    const propose = { calls: [["skill_manage", { action: "create", name: "tidy", content: skillText("tidy") }]] };
    const work = run("echo tidy > report.txt; echo 'grep tidy report.txt || ! echo Still messy' > test.sh; sh test.sh");
    const { page, button, menu, project } = await ide.session(
      { "report.txt": "messy\n", ".env": "A=b" },
      work,
      propose,
    );
    const variables = [{ name: "DEPLOY_KEY", value: "s3cr3t-of-the-project", secret: true }];
    const sandbox = { image: "", setupScript: "", checkCommand: "", variables };
    await ide.client.mutate("projects.update", { id: project.id, sandbox });
    const link = (name) => page.getByRole("link", { name, exact: true });
    await page
      .getByRole("main")
      .getByRole("button", { name: /^Actions for Tidy/ })
      .click();
    await menu("Save as eval");
    expect(await page.getByLabel("Verifier").inputValue()).toBe("sh test.sh");
    await page.getByText("without these variables of the project: DEPLOY_KEY").waitFor();
    await capture(page, "eval-save");
    await button("Save and check").click();
    await page.getByText("passes on the session's changes").waitFor();
    await page.getByText("Put back before the verifier runs: test.sh").waitFor();
    await capture(page, "eval-saved");
    await link("Saved tasks").click();
    await button("Actions for tidy-up-the-report").click();
    const [download] = await Promise.all([page.waitForEvent("download"), menu("Download")]);
    expect([download.suggestedFilename(), await download.failure()]).toEqual(["tidy-up-the-report.zip", null]);
    await capture(page, "eval-tasks");

    await link("Inbox 1").click();
    await link("Try it").click();
    await button("saved 1").click();
    await page.getByLabel("Workers").fill("1");
    await capture(page, "eval-try");
    // Only the variant that was offered the skill does the work.
    const byVariant = ({ messages }) =>
      messages.at(-1).role === "user" && JSON.stringify(messages).includes("Use for tidy work")
        ? run("echo tidy > report.txt")
        : done;
    ide.model.play(byVariant, byVariant, byVariant);
    await button("Start the run").click();
    await page.getByText("That could well be chance").waitFor();
    await page.getByText("B is better on 1, worse on 0").waitFor();
    await capture(page, "eval-comparison");
    await link("tidy-up-the-report, attempt 1: Failed").click();
    await page.getByRole("region", { name: "Verifier" }).getByText("Still messy").waitFor();
    expect(await page.locator('nav a[href^="/sessions/"]').count()).toBe(1);
    await capture(page, "eval-attempt");
    await link("Back to the run").last().click();
    await page.getByText("95% interval: 0% to 79%").waitFor();
    await capture(page, "eval-run");
    await link("Comparison").click();
    await link("Accept or reject").click();
    await button("Accept").click();
    await page.getByText("Accepted the proposal for tidy.").waitFor();
  });

  test("a run on a scripted model says so, and is stopped, compared with another and deleted", async () => {
    const [engineer] = await ide.client.query("profiles.list");
    await ide.client.mutate("profiles.save", {
      ...engineer,
      id: undefined,
      name: "Demo",
      modelId: "demo",
      isTeam: false,
    });
    const { page, button } = await ide.page();
    await page.goto("/evals/new?task=fix-typo&task=create-file");
    await page.getByLabel("Profile").selectOption("Demo");
    await page.getByLabel("Repeats").fill("0");
    await button("Add a variant to compare with").click();
    await button("Start the run").click();
    await page.getByText("The number of repeats is a whole number from 1 to 100.").waitFor();
    await capture(page, "eval-form");
    await button("Remove").click();
    await page.getByLabel("Repeats").fill("3");
    await page.getByLabel("Workers").fill("1");
    await button("Start the run").click();
    await page.getByText("This is no success rate.").waitFor();
    await capture(page, "eval-running");
    await button("Stop").click();
    await button("Resume").waitFor();

    await page.goto("/evals");
    for (const at of [0, 1]) await page.getByRole("checkbox").nth(at).check();
    await capture(page, "eval-runs");
    await page.getByRole("link", { name: "Compare", exact: true }).click();
    await page.getByText("No task has been judged in both runs.").waitFor();
    await page.getByRole("link", { name: "Scripted demo · Demo" }).click();
    await button("Delete the run").click();
    await button("Delete").click();
    await page.waitForURL("/evals");
    const left = await ide.client.query("evals.runs");
    expect(left.map(({ isScripted }) => isScripted)).toEqual([false, false]);
    for (const { id: runId } of left) await ide.client.mutate("evals.delete", { runId });
  });
});
