import { z } from "zod";
import type { Actor } from "../../accounts/access.ts";
import type { Core } from "../../main.ts";
import { Problem } from "../../problem.ts";
import { type Keyboard, sizeSchema } from "../../sessions/ide/workbench.ts";
import type { Client } from "./sockets.ts";

type Size = z.infer<typeof sizeSchema>;

export type TerminalServerEvents = {
  "terminal.output"(terminalId: string, data: string): void;
  /** After "behind", attach again. */
  "terminal.ended"(terminalId: string, why: "exited" | "behind"): void;
};

/** Attaching checks the right to drive the session. The rest act only on a terminal that this socket has attached. */
export type TerminalClientEvents = {
  "terminal.attach"(
    request: { sessionId: string; terminalId: string },
    answer: (result: { error: string } | (Size & { screen: string })) => void,
  ): void;
  "terminal.input"(terminalId: string, data: string): void;
  "terminal.resize"(terminalId: string, size: Size): void;
  /** This many characters of output are on the viewer's screen. The shell waits for a viewer that falls behind. */
  "terminal.drawn"(terminalId: string, chars: number): void;
  "terminal.detach"(terminalId: string): void;
};

const MAX_ATTACHED = 16;

const attachSchema = z.object({ sessionId: z.string().max(100), terminalId: z.string().max(100) });

export function serveTerminals(socket: Client, { workbench, logger }: Core, currentActor: () => Promise<Actor>) {
  /** An entry is empty while its attach is on the way. */
  const attached = new Map<string, { keyboard?: Keyboard }>();
  const detach = (terminalId: string) => {
    attached.get(terminalId)?.keyboard?.detach();
    attached.delete(terminalId);
  };

  socket.on("terminal.attach", async (request, answer) => {
    if (typeof answer !== "function") return;
    const { sessionId, terminalId } = attachSchema.safeParse(request).data ?? {};
    if (!sessionId || !terminalId) return answer({ error: "terminal.attach takes a sessionId and a terminalId." });
    detach(terminalId);
    if (attached.size >= MAX_ATTACHED)
      return answer({ error: `One connection can show up to ${MAX_ATTACHED} terminals.` });
    const entry: { keyboard?: Keyboard } = {};
    attached.set(terminalId, entry);
    try {
      await workbench.attach(await currentActor(), sessionId, terminalId, {
        onAttached(screen, keyboard) {
          if (attached.get(terminalId) !== entry) return keyboard.detach();
          entry.keyboard = keyboard;
          answer(screen);
        },
        onOutput: (data) => socket.emit("terminal.output", terminalId, data),
        onEnd: (why) => socket.emit("terminal.ended", terminalId, why),
      });
    } catch (error) {
      if (!(error instanceof Problem)) logger.error({ err: error }, "A terminal could not be attached");
      answer({ error: error instanceof Problem ? error.message : "The terminal could not be shown." });
    } finally {
      if (attached.get(terminalId) === entry) attached.delete(terminalId);
    }
  });
  socket.on("terminal.input", (id, data) => typeof data === "string" && attached.get(id)?.keyboard?.type(data));
  socket.on("terminal.drawn", (id, chars) => Number.isInteger(chars) && attached.get(id)?.keyboard?.drawn(chars));
  socket.on("terminal.resize", (id, given) => {
    const size = sizeSchema.safeParse(given).data;
    if (size) attached.get(id)?.keyboard?.resize(size);
  });
  socket.on("terminal.detach", detach);
  socket.on("disconnect", () => [...attached.keys()].forEach(detach));
}
