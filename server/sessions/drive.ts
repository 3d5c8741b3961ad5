import type { Actor } from "../accounts/access.ts";
import { asProblem } from "../workspace/call-errors.ts";
import type { Directory } from "./directory.ts";
import type { Holder } from "./holder.ts";
import type { OpenSession } from "./open-session.ts";

/** Runs a command on a session that the actor may drive. The session stays open for as long as the command takes. */
export type Drive = <T>(actor: Actor, id: string, command: (session: OpenSession) => Promise<T> | T) => Promise<T>;

export function createDrive(holder: Holder, directory: Directory): Drive {
  return async (actor, id, command) => {
    const row = await directory.find(actor, "session.drive", id);
    return holder.with(row, command).catch((error) => Promise.reject(asProblem(error)));
  };
}
