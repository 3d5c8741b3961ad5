import { type Actor, demand, type SessionTarget } from "../../accounts/access.ts";
import { Versions } from "../changes/versions.ts";
import type { Parts, SessionRow } from "../parts.ts";

/** A session's stored contents, masked for the actor. It refuses if the one with this hash is not for them. */
export async function versionsHolding(hash: string, actor: Actor, row: SessionRow & SessionTarget, parts: Parts) {
  if (await parts.blobs.isPrivate(row.id, hash)) demand(actor, "session.inspect", row);
  const view = await parts.redaction.viewFor(actor, row);
  view.demandContent(hash);
  return new Versions(parts.blobs, row.id, view.mask);
}
