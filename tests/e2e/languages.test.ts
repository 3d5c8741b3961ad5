import { afterAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { folderWith } from "../support/files.ts";
import { run } from "../support/scripted-model.ts";
import { teamForSuite } from "../support/team.ts";

const { chromium, isolating } = inject("machine");

describe.skipIf(!chromium || !isolating)("the interface's language", () => {
  let browser;
  const team = teamForSuite(async () => {
    browser = await launch(chromium);
    return {};
  });
  afterAll(() => browser.close());

  async function visit(address, { cookie, locale }) {
    const { page, problems } = await openPage(browser, team.server.url, cookie, locale);
    onTestFinished(async () => {
      await page.context().close();
      expect(problems).toEqual([]);
    });
    const html = await (await page.goto(address)).text();
    const sees = (text) => page.getByText(text).first().waitFor();
    return { page, html, sees, language: () => page.locator("html").getAttribute("lang") };
  }

  test("follows the browser on the sign-in page, until one is picked there", async () => {
    const { page, html, sees, language } = await visit("/sign-in", { locale: "zh-TW" });
    await page.getByRole("button", { name: "登入" }).waitFor();
    expect([await language(), await page.title()]).toEqual(["zh-Hant", "登入 · Stoa"]);
    // Neither English that could flash, nor the other translation.
    expect(html).not.toMatch(/>Sign in<|登录/);
    await capture(page, "sign-in-hant");

    const english = await visit("/sign-in", { locale: "en-GB" });
    expect(english.html).toContain(">Sign in<");
    expect(english.html).not.toMatch(/登入|登录/);

    await page.getByLabel("語言").selectOption("zh-Hans");
    await sees("没有账号或忘记密码？");
    await page.goto("/nowhere");
    await sees("页面不存在");
  });

  test("is switched on the account page and in the palette, and outlasts a reload", async () => {
    const path = folderWith({ "values.js": "export const value = stale(1);\n" });
    const project = await team.admin.mutate("projects.create", { kind: "folder", path });
    const { id } = await team.session(team.admin, [run("sed -i s/stale/fresh/ values.js")], project.id);
    const { page, sees, language } = await visit("/settings/account", { cookie: team.admin.cookie });
    async function tour(name, hunk, missing) {
      for (const settings of ["account", "spend", "sandbox"]) {
        await page.goto(`/settings/${settings}`);
        await page.getByRole("heading", { level: 2 }).first().waitFor();
        await capture(page, `${settings}-${name}`);
      }
      await page.goto("/sessions/gone");
      await sees(missing);
      await page.goto(`/sessions/${id}`);
      await page.getByRole("group", { name: hunk }).waitFor();
      await capture(page, `session-${name}`);
    }

    await page.getByLabel("Language").selectOption("zh-Hans");
    await sees("更改密码");
    await page.reload();
    await sees("更改密码");
    expect(await language()).toBe("zh-Hans");
    await tour("hans", "变更块 1/1", /^此会话(不存在|未与你共享)/);

    await page.keyboard.press("Control+k");
    await page.getByPlaceholder("查找会话、文件或命令").fill("language");
    await page.getByRole("option", { name: "繁體中文" }).click();
    await sees("新工作階段");
    await tour("hant", "變更區塊 1/1", /^此工作階段(不存在|未與你共用)/);
    expect(await language()).toBe("zh-Hant");
  });
});
