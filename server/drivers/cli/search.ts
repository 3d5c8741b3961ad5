import type { Core } from "../../main.ts";
import { Problem } from "../../problem.ts";
import { KINDS } from "../../sessions/search/entries.ts";
import type { Hit } from "../../sessions/search/hits.ts";
import { MAX_HITS } from "../../sessions/search/search.ts";
import { sightOf } from "../../sessions/search/sight.ts";
import { inert, note } from "./printers.ts";

type Options = { json?: boolean; limit: string; kind?: string; session?: string; profile?: string };

export async function printHits(openCore: () => Promise<Core>, query: string, options: Options) {
  const limit = /^\d+$/.test(options.limit) ? Number(options.limit) : 0;
  if (limit < 1 || limit > MAX_HITS) throw new Problem("invalid", `--limit is a number from 1 to ${MAX_HITS}.`);
  const kind = KINDS.find((one) => one === options.kind);
  if (kind !== options.kind) throw new Problem("invalid", `--kind is one of ${KINDS.join(", ")}.`);

  const core = await openCore();
  try {
    const actor = await core.users.localActor();
    if (options.session !== undefined) await core.directory.find(actor, "session.read", options.session);
    const profileId = options.profile === undefined ? undefined : (await core.profiles.get(actor, options.profile)).id;
    const find = (patienceMs?: number) =>
      core.search.find(sightOf(actor), { query, limit, kind, sessionId: options.session, profileId }, patienceMs);
    let found = await find();
    // A script cannot tell part of an answer from all of it.
    if (found.unindexed > 0) {
      note(`Indexing ${found.unindexed} more sessions…`);
      found = await find(Number.POSITIVE_INFINITY);
    }
    if (options.json) console.log(JSON.stringify(found.hits));
    else if (found.hits.length === 0) note("Nothing matches.");
    else console.log(inert(found.hits.map(describe).join("\n\n")));
    if (found.hasMore && !options.json) note("\nThere are more hits. Add words, or raise --limit.");
  } finally {
    await core.close();
  }
}

function describe({ sessionId, title, at, seq, kind, tool, snippet, relatives }: Hit) {
  return [
    `${sessionId}  ${at.slice(0, 10)}  ${title}`,
    `  #${seq} ${tool ? `${tool} ` : ""}${kind}: ${snippet}`,
    ...relatives.map((one) => `  ${one.relation}: ${one.sessionId}  ${one.title}`),
  ].join("\n");
}
