import { appendFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium } from "playwright-core";

const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 844 };

export function launch(executablePath, args = []) {
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      // A test's page is closed before optimising its code would pay.
      ...(process.env.VITEST ? ["--js-flags=--max-opt=1 --liftoff-only"] : []),
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP stoa.test 127.0.0.1",
      ...args,
    ],
  });
}

/** `problems` collects script errors, blocked content, and requests for anything but Stoa and its previews. */
export async function openPage(browser, url, cookie = "", locale = "en-US") {
  const context = await browser.newContext({
    viewport: DESKTOP,
    baseURL: url,
    ignoreHTTPSErrors: true,
    locale,
    reducedMotion: "reduce",
  });
  const [name, value] = cookie.split("=");
  if (cookie) await context.addCookies([{ name, value, url }]);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  const isOurs = (address) => address.startsWith(url) || /^http:\/\/\d+-\w+\.localhost:/.test(address);
  page.on(
    "request",
    (request) => /^http/.test(request.url()) && !isOurs(request.url()) && problems.push(request.url()),
  );
  return { page, problems };
}

/** The serious and critical violations that axe finds in the page as it is now, one for each element. */
export async function violations(page, runOnly) {
  // A script tag would be refused by the page's content security policy.
  if (!(await page.evaluate(() => "axe" in window)))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  return page.evaluate(async (runOnly) => {
    // A colour that is on its way from one theme to the other belongs to neither.
    for (const one of document.getAnimations()) if (one instanceof CSSTransition) one.finish();
    // The only frame is the preview, which holds the user's own application.
    const found = await window.axe.run({ runOnly, iframes: false, resultTypes: ["violations"] });
    return found.violations.flatMap(({ id, nodes }) =>
      nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ html, failureSummary }) => ({ rule: id, html: html.slice(0, 300), why: failureSummary })),
    );
  }, runOnly);
}

/** The rules whose outcome depends on the theme. */
export const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/**
 * Shows the page in light and dark, at desktop and phone width. SCREENSHOTS names a folder for a picture of each, and
 * AXE a file for a line with its violations. A pane loses its state with the width.
 */
export async function capture(page, name, { keepsWidth = false } = {}) {
  const { SCREENSHOTS, AXE } = process.env;
  if (!SCREENSHOTS && !AXE) return;
  const original = page.viewportSize();
  for (const viewport of keepsWidth || original.width === PHONE.width ? [original] : [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      const view = `${name}-${viewport.width}-${colorScheme}`;
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(400);
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${view}.png`) });
      if (!AXE) continue;
      const found = await violations(page, colorScheme === "dark" ? COLOUR_RULES : undefined);
      appendFileSync(AXE, `${JSON.stringify({ view, violations: found })}\n`);
    }
  }
  await page.setViewportSize(original);
}
