import type { IncomingMessage, ServerResponse } from "node:http";
import type { Actor } from "../../accounts/access.ts";
import type { Core } from "../../main.ts";
import { MAX_UPLOAD_BYTES, uploadTooLarge } from "../../projects/projects.ts";

type Route = {
  method: string;
  path: RegExp;
  handle(call: {
    core: Core;
    actor: Actor;
    request: IncomingMessage;
    response: ServerResponse;
    url: URL;
    parts: string[];
  }): Promise<void>;
};

/** What tRPC cannot carry: bodies too large for JSON. Each needs a signed-in actor. */
export const ROUTES: Route[] = [
  {
    method: "POST",
    path: /^\/api\/archives$/,
    async handle({ core, actor, request, response, url }) {
      if (Number(request.headers["content-length"]) > MAX_UPLOAD_BYTES) throw uploadTooLarge();
      const fileName = (url.searchParams.get("name") ?? "").slice(0, 200);
      const project = await core.projects.createFromArchive(
        actor,
        fileName,
        request.iterator({ destroyOnReturn: false }),
      );
      response.writeHead(201, { "content-type": "application/json" }).end(JSON.stringify(project));
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/text\/(\w+)$/,
    async handle({ core, actor, response, parts: [sessionId = "", hash = ""] }) {
      const text = await core.viewing.text(actor, sessionId, hash);
      // It came from a sandbox, so it is text whatever it looks like.
      response.setHeader("content-security-policy", "sandbox; default-src 'none'");
      response
        .writeHead(200, { "content-type": "text/plain; charset=utf-8", "cache-control": "private, no-store" })
        .end(text);
    },
  },
];
