import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect } from "vitest";
import { eventually } from "./core.ts";
import { folderWith } from "./files.ts";
import { freePort } from "./free-port.ts";

/** The password has a colon, and characters that base64 and base64url write differently. */
export const LOGIN = { username: "ola", password: "pa:ss>>>???" };
const BCRYPT_HASH = "$2b$04$abcdefghijklmnopqrstuuEX2NPW9ar1uWrPnT09mw84HPyLRyyN2";

/** Starts a real image registry on loopback, which refuses every request that lacks `LOGIN`. */
export async function startImageRegistry(program) {
  const authority = `127.0.0.1:${await freePort()}`;
  const config = {
    version: "0.1",
    http: { addr: authority },
    storage: { inmemory: {} },
    auth: { htpasswd: { realm: "tests", path: "htpasswd" } },
  };
  const folder = folderWith({ "config.yml": JSON.stringify(config), htpasswd: `${LOGIN.username}:${BCRYPT_HASH}\n` });
  const child = spawn(program, ["serve", join(folder, "config.yml")], { cwd: folder, stdio: "ignore" });
  const exited = once(child, "exit");
  async function close() {
    child.kill("SIGKILL");
    await exited;
  }
  await eventually(async () => expect((await fetch(`http://${authority}/v2/`)).status).toBe(401)).catch(
    async (error) => {
      await close();
      throw error;
    },
  );
  return { authority, close };
}
