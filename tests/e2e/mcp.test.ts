import { describe, expect, inject, test } from "vitest";
import { capture } from "../support/browser.ts";
import { ideForSuite } from "../support/ide.ts";
import { serveMcp } from "../support/mcp.ts";

const { chromium, docker } = inject("machine");

describe.skipIf(!chromium || !docker)("MCP servers", () => {
  const ide = ideForSuite(chromium);

  test("a person adds a server, signs in, chooses its tools, and sees their calls", async () => {
    const server = await serveMcp(undefined, { usesOAuth: true });
    const context = await ide.browser.newContext({ baseURL: ide.server.url });
    const [name, value] = ide.client.cookie.split("=");
    await context.addCookies([{ name, value, url: ide.server.url }]);
    const settings = await context.newPage();
    const click = (name) => settings.getByRole("button", { name, exact: true }).click();
    await settings.goto("/settings/mcp");
    await click("Add a server");
    await settings.getByLabel("Name", { exact: true }).fill("all");
    await settings.getByLabel("Address", { exact: true }).fill(server.url);
    await settings.getByLabel("Sign in with OAuth").check();
    await settings.getByLabel("Trust its tools").check();
    await click("Save");
    await settings.getByText("is a private address").waitFor();
    await capture(settings, "mcp-form", { keepsWidth: true });
    await click("List it and go on");
    await click("Sign in");
    await settings.getByText("The test passed.").waitFor();
    await settings.getByRole("checkbox", { name: /^get-env/ }).uncheck();
    await capture(settings, "mcp-server");
    await settings.keyboard.press("Escape");
    await settings.getByText("15 tools").waitFor();
    await capture(settings, "mcp-list");
    await context.close();

    const sum = ["more_tools", { name: "mcp__all__get-sum", arguments: { a: 20, b: 22 } }];
    const { page } = await ide.session(
      { "a.txt": "a" },
      { calls: [sum] },
      { text: "And:", calls: [["mcp__all__get-tiny-image", {}]] },
    );
    await page.getByRole("button", { name: /all: get-sum/ }).click();
    await page.getByText("The sum of 20 and 22 is 42.").waitFor();
    expect(await page.getByRole("definition").allTextContents()).toEqual(expect.arrayContaining(["20", "22"]));
    await page.getByAltText("An image from the tool").waitFor();
    await capture(page, "mcp-calls", { keepsWidth: true });
  });

  test("a pasted entry's keys that Stoa cannot use are named", async () => {
    const { page, button } = await ide.page();
    await page.goto("/settings/mcp");
    await page.getByRole("button", { name: /^Paste/ }).click();
    await page
      .getByRole("textbox", { name: "Configuration" })
      .fill("a: {command: a, disabled: true, autoApprove: [x]}\nb: {command: b, envFile: .env}");
    await button("Add").click();
    await page.getByText("a was added without these keys, which Stoa has no use for: autoApprove.").waitFor();
    expect(await page.getByRole("alert").allTextContents()).toContainEqual(
      expect.stringContaining("cannot use envFile"),
    );
    await capture(page, "mcp-paste", { keepsWidth: true });
  });
});
