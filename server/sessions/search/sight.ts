import type { Actor } from "../../accounts/access.ts";
import type { Prisma } from "../../store/generated/client.ts";
import { readableBy } from "../directory.ts";

/** `where` is all that may be found. Known secrets are masked, except in the sessions that `unmaskedFor` owns. */
export type Sight = { where: Prisma.SessionWhereInput; unmaskedFor?: string };

export function sightOf(actor: Actor): Sight {
  return { where: readableBy(actor), unmaskedFor: actor.id };
}
