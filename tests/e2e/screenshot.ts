import { rmSync } from "node:fs";
import { join } from "node:path";
import { launch, openPage } from "../support/browser.ts";
import { root } from "../support/files.ts";
import { findChromium } from "../support/global-setup.ts";
import { startServer } from "../support/stoa.ts";

// The README's picture: the demo, played to its end.
const server = await startServer();
const client = await server.admin();
const browser = await launch(findChromium());
try {
  const { page } = await openPage(browser, server.url, client.cookie);
  await page.goto(`/sessions/${(await client.mutate("sessions.startDemo")).id}`);
  await page.getByText(/^Finished in/).waitFor({ timeout: 600_000 });
  await page.getByRole("article").getByText("remainder").first().waitFor();
  await page.screenshot({ path: join(root, "docs", "session.png") });
} finally {
  await browser.close();
  await server.close(client);
  rmSync(server.home, { recursive: true });
}
