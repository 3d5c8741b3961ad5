import { z } from "zod";
import type { Actor } from "../accounts/access.ts";
import type { Database } from "../store/database.ts";
import type { Secrets } from "../store/secrets.ts";
import { gitUrlSchema } from "./source.ts";

export const gitTokenSchema = z.object({
  /** A host, or the address of any repository on it. */
  host: z
    .string()
    .trim()
    .transform((typed) => (/^[\w.-]+(:\d+)?\/?$/.test(typed) ? `https://${typed}` : typed))
    .pipe(gitUrlSchema)
    .transform((url) => new URL(url).origin),
  username: z
    .string()
    .trim()
    .max(200)
    .regex(/^[^:\s]*$/, "A user name has no colon or space.")
    .optional(),
  token: z
    .string()
    .trim()
    .max(2000)
    .regex(/^[!-~]+$/, "Paste the token. It has no spaces."),
});

/** GitHub, GitLab and Gitea take any user name with a personal token. GitHub's app tokens need this one. */
const DEFAULT_USERNAME = "x-access-token";

/** Each person's own tokens. One is only ever sent to the origin that it was saved for, and never to a browser. */
export class GitTokens {
  readonly #db: Database;
  readonly #secrets: Secrets;

  constructor(db: Database, secrets: Secrets) {
    this.#db = db;
    this.#secrets = secrets;
  }

  list({ id: userId }: Actor) {
    return this.#db.gitToken.findMany({
      where: { userId },
      select: { origin: true, username: true },
      orderBy: { origin: "asc" },
    });
  }

  async save({ id: userId }: Actor, { host: origin, username, token }: z.infer<typeof gitTokenSchema>) {
    const data = { username: username || null, sealedToken: this.#secrets.seal(token) };
    await this.#db.gitToken.upsert({
      where: { userId_origin: { userId, origin } },
      create: { userId, origin, ...data },
      update: data,
    });
  }

  async remove({ id: userId }: Actor, origin: string) {
    await this.#db.gitToken.deleteMany({ where: { userId, origin } });
  }

  async find(userId: string, { origin }: URL): Promise<{ token: string; basic: string } | undefined> {
    const row = await this.#db.gitToken.findUnique({ where: { userId_origin: { userId, origin } } });
    if (!row) return undefined;
    const token = this.#secrets.unseal(row.sealedToken);
    return { token, basic: `Basic ${Buffer.from(`${row.username ?? DEFAULT_USERNAME}:${token}`).toString("base64")}` };
  }
}
