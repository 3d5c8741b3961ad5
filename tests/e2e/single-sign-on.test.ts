import { afterAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { capture, launch, openPage } from "../support/browser.ts";
import { CLIENT, startIdentityProvider } from "../support/identity-provider.ts";
import { startNginx } from "../support/nginx.ts";
import { startServer } from "../support/stoa.ts";
import { teamForSuite } from "../support/team.ts";

const { chromium, nginx, isolating } = inject("machine");

describe.skipIf(!chromium || !nginx || !isolating)("single sign-on, with a real provider", () => {
  let proxy, provider, browser;
  const team = teamForSuite(async () => {
    [proxy, browser] = [await startNginx({ tls: true }), await launch(chromium)];
    provider = await startIdentityProvider(proxy.url);
    // Stoa must start while its provider is down, and use it once it is back.
    provider.isDown = true;
    return {
      port: proxy.upstreamPort,
      STOA_PUBLIC_URL: proxy.url,
      STOA_OIDC_ISSUER: `${provider.url}/`,
      STOA_OIDC_NAME: "Acme",
      STOA_LOG_LEVEL: "error",
      ...CLIENT,
    };
  });
  afterAll(() => Promise.all([browser.close(), proxy.close(), provider.close()]));

  async function visit(address) {
    const { page } = await openPage(browser, proxy.url);
    onTestFinished(() => page.context().close());
    await page.goto(address);
    return page;
  }
  async function signInAs(login, address = "/") {
    const page = await visit(address);
    await page.getByRole("button", { name: "Continue with Acme" }).click();
    await page.getByLabel("Login").fill(login);
    await page.keyboard.press("Enter");
    return page;
  }
  const refusal = (page) => page.getByRole("main").getByRole("alert").innerText();
  const people = async () => (await team.admin.query("team.overview")).people;

  test("while the provider is down, the button says so and passwords work", async () => {
    const page = await visit("/");
    await page.getByRole("button", { name: "Continue with Acme" }).click();
    expect(await refusal(page)).toContain("cannot be reached");
    await capture(page, "sign-in");
    provider.isDown = false;
    await page.getByRole("button", { name: "Continue with Acme" }).click();
    await page.getByLabel("Login").waitFor();
  });

  test("an invited person gets the invitation's role and arrives at the link that they opened; a stranger gets nothing", async () => {
    provider.isDown = false;
    const { link } = await team.session(team.admin);
    await team.admin.mutate("team.invite", { email: "ola@example.com", role: "viewer" });
    expect(await refusal(await signInAs("stranger@example.com"))).toContain("no account for you");
    expect(await refusal(await signInAs("?ola@example.com"))).toContain("did not confirm");
    const page = await signInAs("Ola@example.com", `/share#${(await link("comment")).token}`);
    await page.getByText("You can watch, and comment").waitFor();
    expect((await people()).slice(1)).toMatchObject([
      { email: "ola@example.com", role: "viewer", usesSingleSignOn: true },
    ]);
    expect((await team.admin.query("team.overview")).invitations).toEqual([]);
  });

  test("an existing account is joined only by a verified address, and not once it is deactivated", async () => {
    provider.isDown = false;
    const pat = await team.join("Pat");
    expect(await refusal(await signInAs(`?${pat.email}`))).toContain("has not verified it");
    await (await signInAs(pat.email)).getByRole("button", { name: "Account: Pat" }).waitFor();
    await team.admin.mutate("team.setActive", { userId: pat.id, isActive: false });
    expect(await refusal(await signInAs(pat.email))).toContain("deactivated");
    const { entries } = await team.admin.query("team.audit", { userId: pat.id, kind: "sign-in" });
    expect(entries.map(({ text }) => text)).toEqual(["Signed in by single sign-on", "Signed in with a password"]);
  });

  test("an ID token alone signs nobody in", async () => {
    const body = JSON.stringify({ provider: "oidc", idToken: { token: "a.b.c" } });
    const response = await fetch(`${team.url}/api/auth/sign-in/social`, {
      method: "POST",
      headers: { origin: team.url, "content-type": "application/json" },
      body,
    });
    expect((await response.json()).message).toBe("Sign in through the provider's page.");
  });

  test("with STOA_OIDC_ROLE, whoever the provider vouches for gets that role", async () => {
    provider.isDown = false;
    await team.server.stop();
    team.server = await startServer({ ...team.server.settings, STOA_OIDC_ROLE: "Member" }, proxy.upstreamPort);
    await (await signInAs("new@example.com")).getByRole("link", { name: "New session" }).waitFor();
    expect((await people()).at(-1)).toMatchObject({ email: "new@example.com", role: "member" });
  });
});
