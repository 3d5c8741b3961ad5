import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { betterAuth } from "better-auth/minimal";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import type { Logger } from "pino";
import type { Database } from "../store/database.ts";
import type { Secrets } from "../store/secrets.ts";
import type { Actor } from "./access.ts";

export type SignIn = {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  actorOf(headers: IncomingHttpHeaders): Promise<Actor | undefined>;
  /** `signInId` names the sign-in without being its secret. */
  identify(headers: IncomingHttpHeaders): Promise<{ actor: Actor; signInId: string } | undefined>;
  /** Whose sign-in that is, for as long as it lasts. */
  actorBehind(signInId: string): Promise<Actor | undefined>;
};

/** Set by us from the socket on every request, so that a client cannot choose its own rate-limit bucket. */
const ADDRESS_HEADER = "x-stoa-address";

export function createSignIn(parts: { db: Database; secrets: Secrets; logger: Logger; url: string }): SignIn {
  const { db, secrets, logger, url } = parts;
  const auth = betterAuth({
    baseURL: url,
    secret: secrets.derive("sign-in").toString("hex"),
    database: prismaAdapter(db, { provider: "sqlite" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: { additionalFields: { role: { type: "string", input: false } } },
    session: { modelName: "signIn" },
    // The HTTP driver has already refused any request whose Host is not ours or whose Origin differs from it.
    trustedOrigins: (request) => [request?.headers.get("origin") ?? url],
    rateLimit: { enabled: true, customRules: { "/sign-in/email": { window: 60, max: 10 } } },
    advanced: {
      // Cookies ignore ports, so two installations on one host need different names.
      cookiePrefix: `stoa-${secrets.derive("cookie").toString("hex", 0, 4)}`,
      useSecureCookies: url.startsWith("https:"),
      ipAddress: { ipAddressHeaders: [ADDRESS_HEADER] },
    },
    telemetry: { enabled: false },
    logger: { log: (_level, message) => logger.info(message) },
  });
  const handle = toNodeHandler(auth);
  const actorFrom = ({ id, name, email, role }: Actor): Actor => ({ id, name, email, role });
  const identify: SignIn["identify"] = async (headers) => {
    const found = await auth.api.getSession({ headers: fromNodeHeaders(headers), query: { disableRefresh: true } });
    return found ? { actor: actorFrom(found.user), signInId: found.session.id } : undefined;
  };
  return {
    identify,
    handle(request, response) {
      request.headers[ADDRESS_HEADER] = request.socket.remoteAddress;
      return handle(request, response);
    },
    actorOf: async (headers) => (await identify(headers))?.actor,
    async actorBehind(id) {
      const found = await db.signIn.findFirst({
        where: { id, expiresAt: { gt: new Date() } },
        include: { user: true },
      });
      return found ? actorFrom(found.user) : undefined;
    },
  };
}
