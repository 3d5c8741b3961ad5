import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";
import { startHttp } from "./servers.ts";

export const CLIENT = { STOA_OIDC_CLIENT_ID: "stoa", STOA_OIDC_CLIENT_SECRET: "the client's secret+/=" };

/**
 * A real OpenID provider, oidc-provider, with a one-field page for signing in. A login is an email address, which counts
 * as verified unless it starts with "?". While `isDown`, it answers 503. `claims` can be replaced, and is asked
 * apart for the ID token and for UserInfo. As at Okta, the ID token has the address and not `email_verified`.
 */
export async function startIdentityProvider(stoaUrl) {
  const http = await startHttp((request, response) =>
    self.isDown ? response.writeHead(503).end() : answer(request, response),
  );
  const claims = (login, use) => ({
    email: login.replace("?", ""),
    name: login.split("@")[0],
    ...(use === "userinfo" && { email_verified: !login.startsWith("?") }),
  });
  const self = { ...http, isDown: false, claims };
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const provider = new Provider(http.url, {
    clients: [
      {
        client_id: "stoa",
        client_secret: CLIENT.STOA_OIDC_CLIENT_SECRET,
        redirect_uris: [`${stoaUrl}/api/auth/callback/oidc`],
      },
    ],
    jwks: { keys: [key] },
    cookies: { keys: ["for tests"] },
    features: { devInteractions: { enabled: false } },
    claims: { email: ["email", "email_verified", "xms_edov"], profile: ["name"] },
    conformIdTokenClaims: false,
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: (use) => ({ sub, ...self.claims(sub, use) }) }),
  });
  const callback = provider.callback();

  async function answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, http.url);
    if (!pathname.startsWith("/interaction/")) return callback(request, response);
    const accountId = searchParams.get("login");
    if (!accountId)
      return response
        .writeHead(200, { "content-type": "text/html" })
        .end('<form><input name="login" aria-label="Login"></form>');
    const grant = new provider.Grant({ accountId, clientId: "stoa" });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  return self;
}
