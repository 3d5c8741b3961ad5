import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer as createReference } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { root } from "./files.ts";
import { startHttp } from "./servers.ts";

/** The reference server as one file, for a workspace. */
export function bundledReference() {
  return bundle({
    entryPoints: [join(root, "node_modules/@modelcontextprotocol/server-everything/dist/transports/stdio.js")],
  });
}

/** The same for a server that speaks only revision 2026-07-28, and has one tool. */
export function bundledModern() {
  const contents = `
    import { McpServer } from "@modelcontextprotocol/server";
    import { serveStdio } from "@modelcontextprotocol/server/stdio";
    function create() {
      const server = new McpServer({ name: "modern", version: "1" });
      server.registerTool("pid", {}, () => ({ content: [{ type: "text", text: "Process " + process.pid }] }));
      return server;
    }
    serveStdio(create, { legacy: "reject" });`;
  return bundle({ stdin: { contents, resolveDir: root } });
}

async function bundle(source) {
  const { outputFiles } = await build({
    ...source,
    ...{ bundle: true, platform: "node", format: "esm", write: false, minify: true },
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
  });
  return outputFiles[0].text;
}

/** A server whose `tools` are listed as they are, two to a page. Each has a `run`, or echoes its arguments. */
export const serverWith = (tools) => () => {
  const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.fallbackRequestHandler = async ({ method, params }, extra) => {
    const at = Number(params?.cursor ?? 0);
    if (method === "tools/list")
      return { tools: tools.slice(at, at + 2), nextCursor: at + 2 < tools.length ? String(at + 2) : undefined };
    const { run = (args) => JSON.stringify(args) } = tools.find(({ name }) => name === params.name);
    const result = await run(params.arguments, extra);
    return typeof result === "string" ? { content: [{ type: "text", text: result }] } : result;
  };
  return { server };
};

/** Streamable HTTP on loopback. `restart` forgets its sessions, and `intercept` may answer a request in its place. */
export async function serveMcp(create = createReference, { usesOAuth = false } = {}) {
  const [app, sessions, made] = [createMcpExpressApp(), new Map(), []];
  const http = await startHttp(app);
  const self = { ...http, url: `${http.url}/mcp`, received: [], restart: () => sessions.clear() };
  if (usesOAuth) self.issuer = addOAuth(app, http.url);
  app.all("/mcp", async (request, response) => {
    const { headers, body = request.method === "POST" ? await json(request) : undefined } = request;
    self.received.push({ method: body?.method, headers });
    if (self.intercept?.(body?.method, response)) return;
    let transport = sessions.get(headers["mcp-session-id"]);
    if (!transport && headers["mcp-session-id"]) return response.status(404).end();
    if (!transport) {
      const onsessioninitialized = (id) => void sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      made.push(create());
      await made.at(-1).server.connect(transport);
    }
    await transport.handleRequest(request, response, body);
  });
  self.count = (method) => self.received.filter((one) => one.method === method).length;
  onTestFinished(() => {
    for (const { cleanup } of made) cleanup?.();
    http.close();
  });
  return self;
}

/** A server over HTTP that speaks only revision 2026-07-28. `listens` are its open streams of notices. */
export async function serveModernMcp(create) {
  const handler = createMcpHandler(create, { legacy: "reject" });
  const handle = toNodeHandler(handler);
  const listens = [];
  const http = await startHttp((request, response) => {
    if (request.headers["mcp-method"] === "subscriptions/listen") listens.push(response);
    void handle(request, response);
  });
  onTestFinished(async () => {
    await handler.close();
    http.close();
  });
  return { ...http, url: `${http.url}/mcp`, notify: handler.notify, listens };
}

/** The SDK's own authorization server, which checks PKCE. It approves at once, and a refresh token works once. */
function addOAuth(app, url) {
  const [clients, codes, access, refresh] = [new Map(), new Map(), new Set(), new Set()];
  const issue = () => {
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "Bearer", expires_in: 3600 };
    access.add(tokens.access_token);
    refresh.add(tokens.refresh_token);
    return tokens;
  };
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (one) => clients.set(one.client_id, one) && one,
    },
    async authorize(_client, { codeChallenge, redirectUri, state }, response) {
      const code = randomUUID();
      codes.set(code, codeChallenge);
      response.redirect(`${redirectUri}?${new URLSearchParams({ code, state })}`);
    },
    challengeForAuthorizationCode: async (_client, code) => codes.get(code),
    exchangeAuthorizationCode: async () => issue(),
    exchangeRefreshToken: async (_client, token) =>
      refresh.delete(token) ? issue() : Promise.reject(new InvalidGrantError("Expired")),
    verifyAccessToken: async (token) =>
      access.has(token)
        ? { token, scopes: [], expiresAt: Date.now() / 1000 + 3600 }
        : Promise.reject(new InvalidTokenError("Expired")),
  };
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url), resourceServerUrl: new URL(`${url}/mcp`) }));
  app.use("/mcp", requireBearerAuth({ verifier: provider }));
  return { clients, access, refresh };
}
