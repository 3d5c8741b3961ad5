import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Docker from "dockerode";
import { expect, inject, onTestFinished, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { commitAll, folderWith, root } from "../support/files.ts";
import { gate, run, startScriptedModel } from "../support/scripted-model.ts";
import { startGitServer } from "../support/servers.ts";
import { ADMIN, startServer } from "../support/stoa.ts";

const { docker, chromium } = inject("machine");
const API_KEY = "sk-test-0123456789abcdef";

test.skipIf(!docker || !chromium)(
  "from the first link to a reviewed fix, in a real container",
  { timeout: 240_000 },
  async () => {
    const repository = folderWith();
    cpSync(join(root, "samples", "split-bill"), repository, { recursive: true });
    const forge = await startGitServer(commitAll(repository), "split-bill");
    const model = await startScriptedModel({ apiKey: API_KEY });
    const server = await startServer();
    const browser = await launch(chromium);
    onTestFinished(async () => {
      await browser.close();
      await server.close(await server.admin());
      forge.close();
      model.close();
    });
    const { page, problems } = await openPage(browser, server.url);
    const received = [];
    page.on("response", (response) =>
      response.text().then(
        (text) => received.push(text),
        () => {},
      ),
    );
    const button = (name) => page.getByRole("button", { name, exact: true });

    // Set up: the first admin, then a model.
    await page.goto(server.setupLink);
    await page.getByLabel("Name").fill(ADMIN.name);
    await page.getByLabel("Email").fill(ADMIN.email);
    await page.getByLabel("Password").fill(ADMIN.password);
    await capture(page, "setup-admin");
    await button("Create account").click();
    await page.getByText(/Found Docker \d/).waitFor();
    await page.getByLabel("Provider", { exact: true }).selectOption("Other");
    await page.getByLabel("Address").fill(model.url);
    await page.getByLabel("API key").fill("sk-wrong-key");
    await page.getByLabel("Model", { exact: true }).click();
    await page.getByText(/refused the API key/).waitFor();
    await page.getByLabel("API key").fill(API_KEY);
    await page.getByLabel("Model", { exact: true }).click();
    await page.getByRole("button", { name: /scripted-small/ }).click();
    model.play({ calls: [["confirm", { word: "ready" }]] });
    await button("Test").click();
    await page.getByText(/and called a tool/).waitFor();
    await capture(page, "setup-model");
    await button("Connect").click();

    // Add the repository. The test's forge is on loopback, which an admin has to list.
    await page.getByRole("heading", { name: "What should the agent work on?" }).waitFor();
    await capture(page, "new-session");
    await button("Add a project").click();
    await page.getByLabel("Repository URL").fill(forge.repositoryUrl);
    await button("Add project").click();
    await button("List it and add").waitFor();
    await capture(page, "add-project");
    await button("List it and add").click();
    await button("Project: split-bill").waitFor();

    const reloaded = gate();
    const fix = {
      path: "src/split.js",
      old_string: "Math.round(cents / people);\n  return Array.from({ length: people }, () => share);",
    };
    model.play(
      {
        text: "I'll run the tests first.",
        ...run("node --test --test-reporter=spec; status=$?; until [ -e /tmp/go ]; do sleep 0.1; done; exit $status"),
      },
      {
        reasoning: "The shares are rounded one by one.",
        calls: [
          ["search_files", { pattern: "Math\\.round" }],
          ["read_file", { path: "src/split.js" }],
        ],
      },
      {
        text: "The remainder is lost, ",
        stallUntil: reloaded.opened,
        thenText: "so I'll hand it out.",
        calls: [
          [
            "patch",
            {
              ...fix,
              new_string:
                "Math.floor(cents / people);\n  return Array.from({ length: people }, (_, i) => share + (i < cents % people ? 1 : 0));",
            },
          ],
          ["terminal", { command: "echo '- No cent is lost.' > CHANGELOG.md && node --test --test-reporter=tap" }],
        ],
      },
      { text: "Fixed in `src/split.js`. **All tests pass.**" },
    );
    await page.getByLabel("Message").fill("The bill's shares do not add up. Please fix the failing test.");
    await page.keyboard.press("Enter");

    // Output shows while its command still runs, and again after a reload.
    const conversation = page.getByRole("log");
    const failure = conversation.getByText(/✖ loses no cent/).first();
    await failure.waitFor();
    await page.reload();
    await failure.waitFor();
    await capture(page, "running");
    const sessionId = page.url().split("/").at(-1);
    const engine = new Docker();
    const [{ Id }] = await engine.listContainers({ filters: { label: [`stoa.session=${sessionId}`] } });
    await (await engine.getContainer(Id).exec({ Cmd: ["touch", "/tmp/go"] })).start({ Detach: true });

    // A reload in the middle of a reply loses none of it and repeats none of it.
    await conversation.getByText("The remainder is lost,").waitFor();
    await page.reload();
    await conversation.getByText("The remainder is lost,").waitFor();
    await button("Stop").waitFor();
    reloaded.open();
    await conversation.getByText(/Finished in .*4 steps/).waitFor();
    const text = await conversation.innerText();
    expect(text.match(/The remainder is lost.*/g)).toEqual(["The remainder is lost, so I'll hand it out."]);
    expect(text.match(/I'll run the tests first/g)).toHaveLength(1);

    // The test failed in the sandbox, and now passes there.
    const results = model.results();
    expect(results[0]).toMatch(/fail 1.*\[exit code 1\]$/s);
    expect(results.at(-1)).toMatch(/# pass 4\n# fail 0.*\[exit code 0\]$/s);

    // The diff holds the tool's edit and the shell's.
    const changes = page.getByRole("region", { name: "Changes" });
    const diff = changes.getByRole("article", { name: "src/split.js" });
    await diff
      .locator('[data-line][data-line-type="change-deletion"]', { hasText: "Math.round(cents / people)" })
      .waitFor();
    await diff
      .locator('[data-line][data-line-type="change-addition"]', { hasText: "Math.floor(cents / people)" })
      .waitFor();
    await changes.getByRole("article", { name: "CHANGELOG.md" }).getByText("No cent is lost.").waitFor();
    await capture(page, "finished");
    for (const row of [/^Searched/, /^Edited/, /^Reasoning/])
      await conversation.getByRole("button", { name: row }).click();
    await conversation.getByText("The shares are rounded one by one.").waitFor();
    await capture(page, "opened");

    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("The bill's shares do not add up");
    expect(model.rejections).toEqual([]);
    expect(problems).toEqual([]);

    // The key is neither sent to the browser nor readable on disk.
    await page.goto("/settings/models");
    await page.getByText(/key saved/).waitFor();
    await capture(page, "settings-models");
    expect(received.join()).toContain("scripted-small");
    expect(received.join()).not.toContain(API_KEY);
    for (const file of readdirSync(server.home).filter((name) => name.startsWith("stoa.db"))) {
      expect(readFileSync(join(server.home, file), "latin1")).not.toContain(API_KEY);
    }
    expect(server.run.stderr).toBe("");
  },
);
