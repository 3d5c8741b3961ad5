import { createHmac } from "node:crypto";
import { clientOf } from "./stoa.ts";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** Computes what an authenticator app shows for a key (RFC 6238), now or so many steps of 30 seconds from now. */
export function codeFor(key, steps = 0) {
  const bits = [...key.replaceAll(" ", "")].map((one) => BASE32.indexOf(one).toString(2).padStart(5, "0")).join("");
  const secret = Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + steps));
  const digest = createHmac("sha1", secret).update(counter).digest();
  return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

/** A client of the sign-in routes that keeps its cookies, as a browser does. `address` needs a trusted proxy. */
export function browserAt(url, address = "") {
  const jar = new Map();
  const browser = {
    jar,
    cookie: () => [...jar].map(([name, value]) => `${name}=${value}`).join("; "),
    api: () => clientOf(url, browser.cookie(), { "x-forwarded-for": address }),
    name: async () => (await browser.api().query("account.status")).user?.name,
    /** Posts the body if there is one. It resolves to the answer's fields, with the HTTP status as `http`. */
    async auth(path, body = undefined) {
      const response = await fetch(`${url}/api/auth/${path}`, {
        method: body ? "POST" : "GET",
        headers: {
          cookie: browser.cookie(),
          origin: url,
          "content-type": "application/json",
          "x-forwarded-for": address,
        },
        body: JSON.stringify(body),
      });
      for (const header of response.headers.getSetCookie()) {
        const [, name, value] = /^([^=]+)=([^;]*)/.exec(header);
        if (value) jar.set(name, value);
        else jar.delete(name);
      }
      return { ...(await response.json().catch(() => ({}))), http: response.status };
    },
    signIn: ({ email, password }) => browser.auth("sign-in/email", { email, password }),
    enterCode: (code) => browser.auth("two-factor/verify-totp", { code }),
    enterBackupCode: (code) => browser.auth("two-factor/verify-backup-code", { code }),
    async beginApp({ password }) {
      const { totpURI, backupCodes } = await browser.auth("two-factor/enable", { password });
      return { key: new URL(totpURI).searchParams.get("secret"), backupCodes };
    },
    /** The present code is used up by this, so the next sign-in takes `codeFor(key, 1)` or a backup code. */
    async addApp(account) {
      const app = await browser.beginApp(account);
      const { http } = await browser.enterCode(codeFor(app.key));
      if (http !== 200) throw new Error(`Setting up the app failed with ${http}`);
      return app;
    },
  };
  return browser;
}
