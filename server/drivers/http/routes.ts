import type { IncomingMessage, ServerResponse } from "node:http";
import { basename } from "node:path";
import { Writable } from "node:stream";
import { wellFormed } from "../../../sandbox/lossless.ts";
import type { Actor } from "../../accounts/access.ts";
import type { Core } from "../../main.ts";
import { Problem } from "../../problem.ts";
import { MAX_UPLOAD_BYTES, uploadTooLarge } from "../../projects/projects.ts";
import { workspacePathSchema } from "../../sessions/ide/files.ts";
import { imageTypeOf } from "../../sessions/uploads.ts";
import type { Previews } from "../preview/previews.ts";

type Call = {
  core: Core;
  previews: Previews;
  actor: Actor;
  signInId: string;
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  parts: string[];
};
type Route = { method: string; path: RegExp; handle(call: Call): Promise<unknown> };

/** What tRPC cannot carry: bodies too large for JSON, files, and a redirect. Each needs a signed-in actor. */
export const ROUTES: Route[] = [
  {
    method: "POST",
    path: /^\/api\/archives$/,
    async handle({ core, actor, request, response, url }) {
      if (Number(request.headers["content-length"]) > MAX_UPLOAD_BYTES) throw uploadTooLarge();
      const fileName = (url.searchParams.get("name") ?? "").slice(0, 200);
      created(response, await core.projects.createFromArchive(actor, fileName, bodyOf(request)));
    },
  },
  {
    method: "POST",
    path: /^\/api\/attachments$/,
    handle: async ({ core, actor, request, response }) =>
      created(response, await core.uploads.add(actor, bodyOf(request))),
  },
  {
    method: "GET",
    path: /^\/api\/attachments\/(\w+)$/,
    async handle({ core, actor, response, parts: [hash = ""] }) {
      const bytes = await core.uploads.read(actor, hash);
      if (!bytes) throw new Problem("not_found", "There is no such attachment.");
      showOrDownload(response, bytes, "attachment");
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/text\/(\w+)$/,
    async handle({ core, actor, response, parts: [id = "", hash = ""] }) {
      const text = await core.viewing.text(actor, id, hash);
      inert(response, "text/plain; charset=utf-8").end(text);
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/blobs\/(\w+)$/,
    async handle({ core, actor, response, url, parts: [id = "", hash = ""] }) {
      showOrDownload(response, await core.viewing.bytes(actor, id, hash), url.searchParams.get("name") ?? hash);
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/patch$/,
    handle({ core, actor, response, url, parts: [id = ""] }) {
      const which = url.searchParams.get("which") === "accepted" ? "accepted" : "all";
      return core.exports.patch(actor, id, which, (title) => download(response, `${fileNameFor(title)}.patch`));
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/archive$/,
    handle: ({ core, actor, response, parts: [id = ""] }) =>
      core.exports.archive(actor, id, (title) => download(response, `${fileNameFor(title)}.zip`)),
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/files$/,
    handle({ core, actor, response, url, parts: [id = ""] }) {
      const entry = { path: pathIn(url), isFolder: url.searchParams.has("folder") };
      const name = basename(entry.path) + (entry.isFolder ? ".tar.gz" : "");
      return core.files.download(actor, id, entry, () => sniffing(response, name));
    },
  },
  {
    method: "PUT",
    path: /^\/api\/sessions\/(\w+)\/files$/,
    async handle({ core, actor, request, response, url, parts: [id = ""] }) {
      const size = Number(request.headers["content-length"]);
      if (!Number.isInteger(size)) throw new Problem("invalid", "An upload must state its length.");
      const file = { path: pathIn(url), size, replace: url.searchParams.has("replace") };
      await core.files.upload(actor, id, file, bodyOf(request));
      created(response, {});
    },
  },
  {
    method: "GET",
    path: /^\/api\/sessions\/(\w+)\/preview\/(\d{1,5})$/,
    async handle({ core, previews, actor, signInId, request, response, url, parts: [sessionId = "", port] }) {
      await core.directory.find(actor, "session.drive", sessionId);
      const place = { sessionId, port: Number(port) };
      const location = previews.entrance(request, place, signInId, url.searchParams.get("path"));
      response.writeHead(302, { location, "cache-control": "no-store" }).end();
    },
  },
];

/** A refusal must still reach the sender, so giving up on the body leaves the connection open. */
function bodyOf(request: IncomingMessage): AsyncIterable<Buffer> {
  return request.iterator({ destroyOnReturn: false });
}

function pathIn(url: URL) {
  const { data, error } = workspacePathSchema.safeParse(url.searchParams.get("path") ?? "");
  if (data === undefined) throw new Problem("invalid", error?.issues[0]?.message ?? "That is not a path.");
  return data;
}

function created(response: ServerResponse, value: object) {
  response.writeHead(201, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** It came from a sandbox or an upload, so it may run nothing and load nothing, whatever it looks like. */
function inert(response: ServerResponse, type: string, headers: Record<string, string> = {}) {
  response.setHeader("content-security-policy", "sandbox; default-src 'none'");
  return response.writeHead(200, { "content-type": type, "cache-control": "private, no-store", ...headers });
}

function disposition(kind: "inline" | "attachment", name: string) {
  const encoded = encodeURIComponent(wellFormed(name.slice(0, 200))).replace(
    /['()*]/g,
    (one) => `%${one.charCodeAt(0).toString(16)}`,
  );
  return { "content-disposition": `${kind}; filename*=UTF-8''${encoded}` };
}

function download(response: ServerResponse, name: string) {
  return inert(response, "application/octet-stream", disposition("attachment", name));
}

/** An image can be shown in a page. An SVG is one only to an <img>, which runs no script: opened, it downloads. */
function headFor(response: ServerResponse, start: Buffer, name: string) {
  const type = imageTypeOf(start);
  if (type) return inert(response, type, disposition("inline", name));
  return /\.svg$/i.test(name)
    ? inert(response, "image/svg+xml", disposition("attachment", name))
    : download(response, name);
}

function showOrDownload(response: ServerResponse, bytes: Buffer, name: string) {
  headFor(response, bytes, name).end(bytes);
}

/** Chooses the headers by the first bytes that are written. */
function sniffing(response: ServerResponse, name: string): Writable {
  const begun = (start: Buffer) => (response.headersSent ? response : headFor(response, start, name));
  const writable = new Writable({
    write: (chunk, _encoding, done) => void begun(chunk).write(chunk, done),
    final: (done) => void begun(Buffer.alloc(0)).end(done),
  });
  response.once("close", () => writable.destroy());
  return writable;
}

function fileNameFor(title: string) {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["session"]).join("-").slice(0, 50);
}
