import type { IncomingMessage, ServerResponse } from "node:http";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { APIError, createAuthMiddleware } from "better-auth/api";
import { betterAuth } from "better-auth/minimal";
import { toNodeHandler } from "better-auth/node";
import type { Logger } from "pino";
import type { Environment } from "../environment.ts";
import { messageOf } from "../problem.ts";
import type { Database } from "../store/database.ts";
import type { Secrets } from "../store/secrets.ts";
import type { Audit } from "./audit.ts";
import type { Invitations } from "./invitations.ts";
import { RateLimit } from "./rate-limit.ts";
import type { Rights } from "./rights.ts";
import { singleSignOn } from "./single-sign-on.ts";

export type SignIn = ReturnType<typeof createSignIn>;

/** All of better-auth that is served. The rest, such as signing up or changing an email address, is not. */
export const SIGN_IN_PATHS = [
  "sign-in/email",
  "sign-in/social",
  "callback/oidc",
  "get-session",
  "change-password",
  "sign-out",
];

/** Set by us on every request, so that a client cannot choose the address that is limited and logged. */
const ADDRESS_HEADER = "x-stoa-address";

type Parts = {
  db: Database;
  secrets: Secrets;
  logger: Logger;
  environment: Environment;
  audit: Audit;
  invitations: Invitations;
  rights: Rights;
  url: string;
};

export function createSignIn({ db, secrets, logger, environment, audit, invitations, rights, url }: Parts) {
  // Cookies ignore ports, so two installations on one host need different names.
  const cookiePrefix = `stoa-${secrets.derive("cookie").toString("hex", 0, 4)}`;
  // An address guesses at many accounts, and many addresses guess at one. Only wrong guesses count.
  const [byAddress, byAccount] = [new RateLimit(10, "attempts"), new RateLimit(20, "attempts")];
  type Call = { path: string; body?: { email?: unknown }; headers?: Headers };
  const addressOf = (call: Partial<Call> | null) => call?.headers?.get(ADDRESS_HEADER) ?? "";
  const emailOf = ({ body }: Call) =>
    String(body?.email ?? "")
      .toLowerCase()
      .slice(0, 254);
  const takesPassword = ({ path }: Call) => path === "/sign-in/email" || path === "/change-password";

  const auth = betterAuth({
    baseURL: url,
    secret: secrets.derive("sign-in").toString("hex"),
    database: prismaAdapter(db, { provider: environment.DATABASE_URL ? "postgresql" : "sqlite" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: { additionalFields: { role: { type: "string", input: false, required: false } } },
    session: { modelName: "signIn" },
    account: { encryptOAuthTokens: true },
    plugins: singleSignOn(environment, logger),
    onAPIError: { errorURL: "/sign-in" },
    // The HTTP driver has already refused any request whose Host is not ours or whose Origin differs from it.
    trustedOrigins: (request) => [request?.headers.get("origin") ?? url],
    rateLimit: { enabled: false },
    hooks: {
      before: createAuthMiddleware(async (call) => {
        // A bare ID token could be replayed, so the code flow is the only one.
        if (call.body?.idToken) throw new APIError("BAD_REQUEST", { message: "Sign in through the provider's page." });
        if (!takesPassword(call)) return;
        try {
          byAddress.take(addressOf(call));
          byAccount.take(emailOf(call) || addressOf(call));
        } catch (error) {
          throw new APIError("TOO_MANY_REQUESTS", { message: messageOf(error) });
        }
        return call.path === "/change-password"
          ? { context: { body: { ...call.body, revokeOtherSessions: true } } }
          : undefined;
      }),
      after: createAuthMiddleware(async (call) => {
        const [hasFailed, address] = [call.context.returned instanceof Error, addressOf(call)];
        if (call.path === "/change-password" && !hasFailed) await rights.changed();
        if (takesPassword(call) && !hasFailed) {
          byAddress.refund(address);
          byAccount.refund(emailOf(call) || address);
        }
        if (call.path === "/change-password" && !hasFailed)
          await audit.record(call.context.session?.user.id, "account", "Changed their password", { address });
        if (call.path !== "/sign-in/email" || !hasFailed) return;
        // What is typed as an unknown address may well be a password, so it is not kept.
        const known = await db.user.findUnique({ where: { email: emailOf(call) } });
        await audit.record(undefined, "sign-in", `Failed to sign in as ${known?.email ?? "an unknown address"}`, {
          address,
        });
      }),
    },
    databaseHooks: {
      user: {
        create: {
          async before(user) {
            if (!user.emailVerified) throw new APIError("FORBIDDEN", { code: "not_verified", message: "not_verified" });
            const role = (await invitations.roleFor(user.email)) ?? environment.STOA_OIDC_ROLE;
            if (!role) throw new APIError("FORBIDDEN", { code: "not_invited", message: "not_invited" });
            return { data: { ...user, role, name: (user.name || user.email).slice(0, 100), image: null } };
          },
          async after({ id, email, role }) {
            await invitations.close(email);
            await audit.record(id, "account", `Joined as ${role}, by single sign-on`);
          },
        },
      },
      session: {
        delete: { after: async (_, call) => void (call?.path === "/sign-out" && (await rights.changed())) },
        create: {
          async before({ userId }) {
            if ((await db.user.findUnique({ where: { id: userId } }))?.isActive !== false) return;
            throw new APIError("FORBIDDEN", { code: "deactivated", message: "deactivated" });
          },
          async after({ userId }, call) {
            const how =
              call?.path === "/sign-in/email"
                ? "with a password"
                : call?.path?.startsWith("/callback") && "by single sign-on";
            if (how) await audit.record(userId, "sign-in", `Signed in ${how}`, { address: addressOf(call) });
          },
        },
      },
    },
    advanced: {
      cookiePrefix,
      useSecureCookies: url.startsWith("https:"),
      ipAddress: { ipAddressHeaders: [ADDRESS_HEADER] },
    },
    telemetry: { enabled: false },
    logger: {
      log: (level, message, cause) =>
        logger[level === "error" ? "warn" : "info"]({ cause: messageOf(cause ?? "") }, message),
    },
  });
  const handle = toNodeHandler(auth);
  return {
    cookiePrefix,
    handle(request: IncomingMessage, response: ServerResponse, address: string) {
      request.headers[ADDRESS_HEADER] = address;
      return handle(request, response);
    },
    /** The id names the sign-in that a cookie holds, without being its secret. */
    async idOf(cookie: string): Promise<string | undefined> {
      const found = await auth.api.getSession({ headers: new Headers({ cookie }), query: { disableRefresh: true } });
      return found?.session.id;
    },
  };
}
