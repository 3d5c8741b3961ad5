import { z } from "zod";
import type { Actor } from "../accounts/access.ts";
import type { Audit } from "../accounts/audit.ts";
import type { Rights } from "../accounts/rights.ts";
import type { Database } from "../store/database.ts";
import { type Secrets, unlessUnreadable } from "../store/secrets.ts";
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

type Parts = { db: Database; secrets: Secrets; audit: Audit; rights: Rights };

/** Each person's own tokens. One is only ever sent to the origin that it was saved for, and never to a browser. */
export class GitTokens {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list({ id: userId }: Actor) {
    return this.#parts.db.gitToken.findMany({
      where: { userId },
      select: { origin: true, username: true },
      orderBy: { origin: "asc" },
    });
  }

  async save({ id: userId }: Actor, { host: origin, username, token }: z.infer<typeof gitTokenSchema>) {
    const data = { username: username || null, sealedToken: this.#parts.secrets.seal(token) };
    await this.#parts.db.gitToken.upsert({
      where: { userId_origin: { userId, origin } },
      create: { userId, origin, ...data },
      update: data,
    });
    await this.#parts.secrets.onStored();
    await this.#parts.rights.changed();
    await this.#parts.audit.record(userId, "token", `Saved a git token for ${origin}`);
  }

  async remove({ id: userId }: Actor, origin: string) {
    const { count } = await this.#parts.db.gitToken.deleteMany({ where: { userId, origin } });
    if (count > 0) await this.#parts.audit.record(userId, "token", `Removed their git token for ${origin}`);
  }

  /** Everyone's, for hiding them. */
  async all(): Promise<string[]> {
    const { db, secrets } = this.#parts;
    return (await db.gitToken.findMany()).flatMap(
      ({ sealedToken }) => unlessUnreadable(() => secrets.unseal(sealedToken)) ?? [],
    );
  }

  async find(userId: string, { origin }: URL): Promise<{ token: string; basic: string } | undefined> {
    const row = await this.#parts.db.gitToken.findUnique({ where: { userId_origin: { userId, origin } } });
    if (!row) return undefined;
    const token = this.#parts.secrets.unseal(row.sealedToken);
    return { token, basic: `Basic ${Buffer.from(`${row.username ?? DEFAULT_USERNAME}:${token}`).toString("base64")}` };
  }
}
