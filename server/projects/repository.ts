import { messageOf, Problem } from "../problem.ts";

/** The gateway words its own refusals, which git prints as coming from the remote. */
export function explainGitFailure(failure: string, error: unknown): Problem {
  const lines = messageOf(error)
    .replace(/^git \S+ failed: /, "")
    .split("\n");
  const remote = lines.filter((line) => /^remote: \S/.test(line)).map((line) => line.slice("remote: ".length).trim());
  const rest = lines.filter((line) => !/^(hint:|To http)|git\.stoa\.invalid/.test(line));
  return new Problem("unavailable", [failure, ...(remote.length > 0 ? remote : rest)].join("\n"));
}
