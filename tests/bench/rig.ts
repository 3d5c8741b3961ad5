import { once } from "node:events";
import { rmSync } from "node:fs";
import { io } from "socket.io-client";
import { folderWith } from "../support/files.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { startServer } from "../support/stoa.ts";
import { figuresOf } from "./process.ts";

/** A server as a user runs it, with a scripted model and an admin who is signed in. */
export async function startRig(variables = {}, nodeFlags = []) {
  const scratch = folderWith();
  process.env.STOA_TEST_SCRATCH = scratch;
  const model = await startScriptedModel({ keepRequests: false, isStrict: false });
  const runtime = process.env.STOA_SANDBOX ?? "docker";
  const server = await startServer({
    ...{ STOA_SANDBOX: runtime, STOA_MODEL: "scripted", OPENAI_BASE_URL: model.url },
    NODE_OPTIONS: nodeFlags.join(" "),
    ...variables,
  });
  const client = await server.admin();
  const sockets = new Set();
  return {
    ...{ model, server, client, runtime },
    figures: () => figuresOf(server.run.child.pid),
    async connect() {
      const options = { path: "/api/socket", extraHeaders: { cookie: client.cookie }, transports: ["websocket"] };
      const socket = io(server.url, { ...options, forceNew: true, reconnection: false });
      sockets.add(socket.on("disconnect", () => sockets.delete(socket)));
      await once(socket, "connect");
      return socket;
    },
    async close() {
      for (const socket of sockets) socket.close();
      await server.close(client);
      model.close();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}

/** Lets many sessions run at once, each on a script of its own. The function that it returns plays one turn, and gives its events. */
export function playerOf({ model, client }) {
  const scripts = new Map();
  let count = 0;
  model.play(function next({ messages }) {
    model.script.push(next);
    const order = messages.findLast(({ role, content }) => role === "user" && /^Order \d+/.test(content));
    return scripts.get(/^Order \d+/.exec(order?.content)?.[0])?.shift() ?? { text: "Done." };
  });
  return async (socket, id, steps, { expected = "completed", meanwhile } = {}) => {
    const [text, events] = [`Order ${++count}`, []];
    scripts.set(text, [...steps]);
    let [listener, onLost] = [];
    const ended = new Promise((resolve) => {
      onLost = (message) => resolve({ reason: "unknown, since the socket was lost", message });
      listener = (update) => {
        if (update.sessionId !== id) return;
        events.push(...update.events);
        update.events.filter(({ type }) => type === "turn.ended").forEach(resolve);
      };
    });
    const after = await client.query("sessions.lastSeq", { id });
    socket.on("disconnect", onLost).on("session.update", listener).emit("session.watch", { sessionId: id, after });
    await client.mutate("sessions.send", { id, text });
    await meanwhile?.();
    const { reason, message } = await ended;
    socket.off("disconnect", onLost).off("session.update", listener).emit("session.unwatch", id);
    scripts.delete(text);
    if (reason !== expected) throw new Error(`A turn ended as ${reason}: ${message}`);
    return events;
  };
}
