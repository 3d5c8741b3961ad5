import { messageOf, Problem } from "../problem.ts";
import { decide } from "../workspace/egress/decide.ts";
import { resolveByDns, upstreamFor } from "../workspace/egress/dial.ts";
import { formatAuthority, targetOf } from "../workspace/egress/rules.ts";

/** A repository's host is private, and `entry` is what an admin would list to allow it. */
export class PrivateHost extends Problem {
  readonly entry: string;
  constructor(reason: string, entry: string) {
    super("forbidden", reason);
    this.entry = entry;
  }
}

/** Finds out at once, and without connecting, what would otherwise make a project's first session fail. */
export async function checkRepository(url: string, privateAddresses: string[]) {
  const target = targetOf(new URL(url));
  if (!target) throw new Problem("invalid", `${url} does not name a host.`);
  const network = { mode: "open" as const, presets: [], hosts: [] };
  const decision = await decide(target, { network, granted: [], privateAddresses }, resolveByDns);
  if (decision.verdict === "refuse") throw new PrivateHost(decision.reason, formatAuthority(target));
  if (decision.verdict === "allow" && decision.addresses.length === 0 && !upstreamFor(url)) {
    throw new Problem("invalid", `The server cannot find the host ${target.host}. Check the URL.`);
  }
}

export function explainCloneFailure(url: string, error: unknown): Problem {
  const said = messageOf(error);
  const needsLogin =
    /could not read Username|Authentication failed|not found/i.test(said) && !/Remote branch/.test(said);
  const advice = needsLogin
    ? "\nThe repository does not exist, or it is private. Correct its URL in the project's settings, or add a private one as an archive or a folder."
    : "";
  return new Problem("unavailable", `${url} could not be cloned.\n${said}${advice}`);
}
