import { io } from "socket.io-client";
import { clientOf, startServer } from "../stoa.ts";

/** The server was killed before it answered, so the request may or may not have been carried out. */
export class Interrupted extends Error {}

/** A server process that several sequences share, and that any of them may kill. It is started again at once. */
export async function startKillableServer(variables) {
  let server = await startServer(variables);
  let client = await server.admin();
  let restart;

  /** Runs `request` with a client. If a kill cuts it off, this throws `Interrupted` once the server is back. */
  async function once(request) {
    while (restart) await restart;
    const killsBefore = self.kills;
    try {
      return await request(client);
    } catch (error) {
      const isAnswer = "httpStatus" in error;
      if (isAnswer || self.kills === killsBefore) throw error;
      await restart;
      throw new Interrupted();
    }
  }

  /** The same for a request that is safe to repeat until it is answered. */
  function repeating(request) {
    return once(request).catch((error) => (error instanceof Interrupted ? repeating(request) : Promise.reject(error)));
  }

  const self = {
    home: server.home,
    kills: 0,
    stderr: "",
    once,
    repeating,
    query: (path, input) => repeating(({ query }) => query(path, input)),
    mutate: (path, input) => once(({ mutate }) => mutate(path, input)),
    mutateRepeating: (path, input) => repeating(({ mutate }) => mutate(path, input)),
    connect: () =>
      io(server.url, {
        path: "/api/socket",
        transports: ["websocket"],
        extraHeaders: { cookie: client.cookie },
        reconnection: false,
        forceNew: true,
      }),
    /** Resolves when the server is back. */
    kill() {
      restart ??= (async () => {
        self.kills++;
        self.stderr += (await server.stop("SIGKILL")).stderr;
        server = await startServer(server.settings);
        client = clientOf(server.url, client.cookie);
        restart = undefined;
      })();
      return restart;
    },
    async close() {
      await restart;
      self.stderr += (await server.close(client)).stderr;
    },
  };
  return self;
}

/** Gives the body of a route's response. A failure is thrown in the form that a procedure's has. */
export async function bodyOf(response) {
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw Object.assign(new Error(bytes.toString()), { httpStatus: response.status });
  return bytes;
}

/** Stoa declined, and said why. That is a proper answer to many requests, such as an undo that later work is in the way of. */
export const isRefusal = (error) => error.httpStatus === 409;
