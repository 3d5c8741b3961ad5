import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";

/** Beyond this many changed lines a diff takes too long to find, and the file counts as rewritten. */
const MAX_EDIT_LINES = 2000;

export function countLines(text: string): number {
  return text.split("\n").length - (text === "" || text.endsWith("\n") ? 1 : 0);
}

/** `patch` is a unified diff, absent for a file that counts as rewritten. */
export function diffLines(
  path: string,
  before: string,
  after: string,
): { added: number; removed: number; patch?: string } {
  const found = structuredPatch(path, path, before, after, undefined, undefined, {
    context: 3,
    maxEditLength: MAX_EDIT_LINES,
    timeout: 500,
  });
  if (!found) return { added: countLines(after), removed: countLines(before) };
  const marks = found.hunks.flatMap((hunk) => hunk.lines.map((line) => line[0]));
  const count = (mark: string) => marks.filter((one) => one === mark).length;
  return { added: count("+"), removed: count("-"), patch: formatPatch(found, FILE_HEADERS_ONLY) };
}
