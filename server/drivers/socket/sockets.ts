import type { Server as HttpServer } from "node:http";
import { Server, type Socket } from "socket.io";
import { z } from "zod";
import type { Actor } from "../../accounts/access.ts";
import type { SignIn } from "../../accounts/sign-in.ts";
import type { Core } from "../../main.ts";
import { Problem } from "../../problem.ts";
import type { Update } from "../../sessions/events.ts";
import type { Guard } from "../http/guard.ts";
import { serveTerminals, type TerminalClientEvents, type TerminalServerEvents } from "./terminals.ts";

export type ServerEvents = TerminalServerEvents & {
  "session.update"(update: Update & { sessionId: string }): void;
  /** Something in this person's list of sessions has changed. */
  "sessions.changed"(): void;
};

export type ClientEvents = TerminalClientEvents & {
  /** Answers once every stored event after `after` has been sent. Watching again replaces the earlier watch. */
  "session.watch"(request: { sessionId: string; after: number }, answer: (result: { error?: string }) => void): void;
  "session.unwatch"(sessionId: string): void;
};

const MAX_WATCHES = 20;
/** A viewer that is this many updates behind is cut off. It resumes from its last event when it reconnects. */
const MAX_BACKLOG = 2000;
/** How long a socket can outlive the sign-in that opened it. */
const RECHECK_MS = 30_000;

const watchSchema = z.object({ sessionId: z.string().max(100), after: z.int().nonnegative() });

export type Client = Socket<ClientEvents, ServerEvents, object, { actor: Actor }>;

/** Sockets carry what happens, and terminals. Commands go over tRPC. */
export function attachSockets(
  server: HttpServer,
  { core, signIn, guard, dev }: { core: Core; signIn: SignIn; guard: Guard; dev: boolean },
) {
  const io = new Server<ClientEvents, ServerEvents, object, { actor: Actor }>(server, {
    path: "/api/socket",
    serveClient: false,
    maxHttpBufferSize: 16 * 1024,
    // In development Next.js has a WebSocket of its own on this port.
    destroyUpgrade: !dev,
    allowRequest(request, answer) {
      const isJsonp = new URLSearchParams(request.url?.split("?")[1]).has("j");
      const refusal = isJsonp ? "JSONP is refused." : guard(request);
      answer(refusal, !refusal);
    },
  });
  io.use(async (socket, next) => {
    const actor = await signIn.actorOf(socket.request.headers).catch(() => undefined);
    if (actor) socket.data.actor = actor;
    next(actor ? undefined : new Error("signed_out"));
  });
  io.on("connection", (socket) => serveClient(socket, core, signIn));
  return io;
}

function serveClient(socket: Client, core: Core, signIn: SignIn) {
  const { viewing, logger } = core;
  const watches = new Map<string, AbortController>();
  const unwatch = (sessionId: string) => {
    watches.get(sessionId)?.abort();
    watches.delete(sessionId);
  };
  const currentActor = async () => {
    const actor = await signIn.actorOf(socket.request.headers);
    if (actor) return actor;
    socket.disconnect(true);
    throw new Problem("signed_out", "Sign in first.");
  };

  async function watch(request: unknown) {
    const { sessionId, after } = watchSchema.safeParse(request).data ?? {};
    if (sessionId === undefined || after === undefined)
      throw new Problem("invalid", "session.watch takes a sessionId and an event number.");
    unwatch(sessionId);
    if (watches.size >= MAX_WATCHES)
      throw new Problem("too_large", `One connection can watch up to ${MAX_WATCHES} sessions.`);
    const controller = new AbortController();
    watches.set(sessionId, controller);
    const send = (update: Update) => {
      if (controller.signal.aborted) return;
      if ((socket.conn as unknown as { writeBuffer: unknown[] }).writeBuffer.length > MAX_BACKLOG)
        socket.conn.close(true);
      else socket.emit("session.update", { sessionId, ...update });
    };
    const stop = await viewing.watch(await currentActor(), sessionId, after, send);
    if (controller.signal.aborted) stop();
    else controller.signal.addEventListener("abort", stop);
  }

  socket.on("session.watch", async (request, answer) => {
    const result = await watch(request).then(
      () => ({}),
      (error) => {
        if (error instanceof Problem) return { error: error.message };
        logger.error({ err: error }, "A session could not be watched");
        return { error: "This session could not be read. The server's log has the details." };
      },
    );
    if (typeof answer === "function") answer(result);
  });
  socket.on("session.unwatch", unwatch);
  serveTerminals(socket, core, currentActor);

  const stopList = viewing.watchList(socket.data.actor, () => socket.emit("sessions.changed"));
  const recheck = setInterval(() => currentActor().catch(() => {}), RECHECK_MS);
  socket.on("disconnect", () => {
    clearInterval(recheck);
    stopList();
    for (const controller of watches.values()) controller.abort();
  });
}
