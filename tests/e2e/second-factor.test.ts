import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { codeFor } from "../support/second-factor.ts";
import { ADMIN, startServer } from "../support/stoa.ts";
import { join } from "../support/team.ts";

const { chromium } = inject("machine");

describe.skipIf(!chromium)("a second factor, in the browser", () => {
  let server, browser, adminApi, admin, member, bea;
  const visitors = [];
  beforeAll(async () => {
    [server, browser] = await Promise.all([startServer({ STOA_SANDBOX: "host" }), launch(chromium)]);
    adminApi = await server.admin();
    bea = await join(server, adminApi, "Bea");
    admin = await visit("/settings/team", adminApi.cookie);
  });
  afterAll(async () => {
    await Promise.all([browser.close(), server.stop()]);
    expect(visitors.flatMap(({ problems }) => problems)).toEqual([]);
  });

  async function visit(path, cookie = "", url = server.url) {
    const { page, problems } = await openPage(browser, url, cookie);
    await page.goto(path);
    const visitor = {
      page,
      problems,
      click: (name) => page.getByRole("button", { name, exact: true }).last().click(),
      fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
      sees: (text) => page.getByText(text).first().waitFor(),
      async enter(label, text) {
        await visitor.fill(label, text);
        await page.getByLabel(label, { exact: true }).press("Enter");
      },
      async signIn({ email, password }) {
        await visitor.fill("Email", email);
        await visitor.enter("Password", password);
      },
      async signInAgainAt(next) {
        await page.context().clearCookies({ name: /session_token$/ });
        await page.goto(next);
      },
    };
    visitors.push(visitor);
    return visitor;
  }

  async function logged(text) {
    const answer = await admin.page.request.get("/api/trpc/team.audit", {
      params: { input: JSON.stringify({ text }) },
    });
    return (await answer.json()).result.data.entries.map((entry) => entry.text);
  }

  /** Gives the page a virtual authenticator, and returns the function that makes its fingerprint check pass or fail. */
  async function attachAuthenticator({ page }) {
    const cdp = await page.context().newCDPSession(page);
    await cdp.send("WebAuthn.enable");
    const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
    const options = { protocol: "ctap2", transport: "internal", ...abilities };
    const { authenticatorId } = await cdp.send("WebAuthn.addVirtualAuthenticator", { options });
    return (passes) => cdp.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBadUV: !passes });
  }

  test("an admin sets up an app, and signs in with a code and with a backup code", async () => {
    const { page } = admin;
    await admin.sees("for your own account first");
    expect(await page.getByLabel("Require a second factor").isDisabled()).toBe(true);

    await page.goto("/settings/account");
    await admin.click("Set up an authenticator app");
    await admin.enter("Your password", "not the password");
    await admin.sees("That is not your current password.");
    await admin.enter("Your password", ADMIN.password);
    const [file] = await Promise.all([page.waitForEvent("download"), admin.click("Download")]);
    const backupCodes = await page.getByRole("list", { name: "Backup codes" }).getByRole("listitem").allInnerTexts();
    expect(
      readFileSync(await file.path(), "utf8")
        .trim()
        .split("\n"),
    ).toEqual(backupCodes);
    await capture(page, "second-factor-backup-codes");
    await admin.click("I have saved them");
    const key = await page.getByRole("dialog").locator("code").innerText();
    await admin.enter("Code from the app", codeFor(key, 5));
    await admin.sees("That code is wrong.");
    await capture(page, "second-factor-qr-code");
    await admin.enter("Code from the app", codeFor(key).replace(/.../, "$& "));
    await admin.sees("10 codes are left");

    await admin.signInAgainAt("/settings/account");
    await admin.signIn(ADMIN);
    await admin.sees("Confirm that it is you");
    await admin.click("Start again");
    await admin.signIn(ADMIN);
    await admin.click("Use a backup code");
    await admin.enter("Backup code", "a guess");
    await admin.sees("That backup code is wrong");
    await capture(page, "second-factor-step");
    await admin.enter("Backup code", ` ${backupCodes[0].toUpperCase().replace("-", "")}`);
    await admin.sees("9 codes are left");
    await admin.click("Make new codes");
    await admin.enter("Your password", ADMIN.password);
    await admin.sees("Save your backup codes");
    await page.keyboard.press("Escape");
    await admin.sees("Discard these codes?");
    await admin.click("Cancel");
    await admin.click("I have saved them");
    await admin.sees("10 codes are left");

    await admin.signInAgainAt("/settings/team");
    await admin.signIn(ADMIN);
    await admin.sees("Confirm that it is you");
    await page.reload();
    await admin.enter("Code from the app", codeFor(key, 1));
    await admin.sees("admin@example.com · Authenticator app");
  });

  test("once it is required, a member's open page leads to the set-up, and a passkey signs them in", async () => {
    member = await visit("/settings/account", bea.cookie);
    const { page } = member;
    const setFingerprint = await attachAuthenticator(member);
    await member.sees("API tokens");
    await admin.page.getByLabel("Require a second factor").click();
    await member.sees("Your team requires one.");
    await capture(page, "second-factor-required");
    await member.click("Add a passkey");
    await member.fill("Name of the passkey", "<b>Laptop</b>");
    await member.enter("Your password", bea.password);
    await page.waitForURL("**/settings/account");
    await member.sees("<b>Laptop</b>");
    await admin.sees("bea@example.com · 1 passkey");
    await admin.page.getByLabel("Require a second factor").scrollIntoViewIfNeeded();
    await capture(admin.page, "second-factor-team");

    await member.click("Add a passkey");
    await member.fill("Name of the passkey", "The same");
    await member.enter("Your password", bea.password);
    await member.sees("This device already has a passkey");
    await member.click("Cancel");
    await capture(page, "second-factor-account");

    await member.signInAgainAt("/settings/account");
    await setFingerprint(false);
    await member.click("Use a passkey");
    await member.sees("That passkey could not be verified.");
    await capture(page, "second-factor-sign-in");
    await setFingerprint(true);
    await member.click("Use a passkey");
    await member.sees("<b>Laptop</b>");
    expect(await logged("with a passkey")).toEqual([
      "Signed in with a passkey",
      "Failed to sign in as bea@example.com, with a passkey",
    ]);
  });

  test("a reset link still asks for the passkey", async () => {
    const headers = { origin: server.url };
    const made = await admin.page.request.post("/api/trpc/team.resetPassword", { headers, data: { email: bea.email } });
    await member.page.goto(`/join#${(await made.json()).result.data.token}`);
    bea.password = "a second password";
    await member.enter("Password", bea.password);
    await member.sees("Confirm that it is you");
    expect((await member.page.request.get("/api/trpc/projects.list")).status()).toBe(401);
    await member.click("Use a passkey");
    await member.page.waitForURL(`${server.url}/`);
    expect((await member.page.request.get("/api/trpc/projects.list")).status()).toBe(200);
  });

  test("where passkeys cannot work, the page says why and where they do", async () => {
    const visitor = await visit("/", "", server.url.replace("localhost", "127.0.0.1"));
    await visitor.sees(`Passkeys work only at ${server.url}.`);
    await visitor.signIn(bea);
    await visitor.sees("Confirm that it is you");
    await visitor.sees(`Passkeys work only at ${server.url}.`);
    expect(await visitor.page.getByRole("button", { name: "Use a passkey" }).count()).toBe(0);
    await capture(visitor.page, "second-factor-elsewhere");
  });

  test("a passkey that its owner has removed, or an admin has reset, signs nobody in", async () => {
    await member.page.goto("/settings/account");
    await member.click("Remove the passkey <b>Laptop</b>");
    await member.sees("You will be asked to set up another.");
    await member.enter("Your password", bea.password);
    await member.sees("Your team requires one. Add one");
    await member.click("Sign out");
    await member.click("Use a passkey");
    await member.sees("Stoa does not know that passkey.");

    await member.signIn(bea);
    await member.click("Add a passkey");
    await member.fill("Name of the passkey", "Phone");
    await member.enter("Your password", bea.password);
    await member.sees("A passkey, added");
    await admin.click("Reset the second factor of Bea");
    await admin.click("Reset");
    await admin.sees("bea@example.com · No second factor");
    await member.click("Use a passkey");
    await member.sees("Stoa does not know that passkey.");

    expect(await logged("the passkey")).toEqual([
      'Added the passkey "Phone"',
      'Removed the passkey "<b>Laptop</b>"',
      'Added the passkey "<b>Laptop</b>"',
    ]);
  });
});
