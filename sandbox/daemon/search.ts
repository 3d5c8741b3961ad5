import { stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { CallError, type Incoming } from "../channel.ts";
import { decodeLossless } from "../lossless.ts";
import type { Params, Result } from "../protocol.ts";
import { isInside, locate } from "./files.ts";
import { git, spawnGit, splitNul, storeEnv } from "./git/git.ts";
import type { Layout } from "./layout.ts";

/* Both searches use git, which every sandbox has, and which knows what the workspace ignores. */

const TIMEOUT_MS = 30_000;
const WINDOW_CHARS = 300;

type Line = Result<"search.content">["lines"][number];

export async function searchContent(
  layout: Layout,
  { pattern, path, glob, limit, context }: Params["search.content"],
  call: Incoming,
): Promise<Result<"search.content">> {
  const scope = await scopeOf(layout, path, glob);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const flags = ["--no-index", "--perl-regexp", "-I", "-z", "--line-number", "--column", `--context=${context}`];
  const { child, exited } = spawnGit(["grep", ...flags, ...scope.excludes, "-e", pattern, "--", ...scope.pathspecs], {
    ...scope.options,
    signal: AbortSignal.any([call.signal, timeout]),
  });
  const stderr = text(child.stderr);
  const lines: Line[] = [];
  let hits = 0;
  for await (const record of records(child.stdout)) {
    const line = parseLine(record);
    if (!line) continue;
    if (line.hit && ++hits > limit) {
      child.kill();
      return { lines, more: true };
    }
    lines.push({ ...line, path: scope.display(line.path) });
  }
  const code = await exited;
  if (timeout.aborted) throw new CallError("timeout", "The search took over 30 s. Narrow its path or its pattern.");
  if (code === null) throw new CallError("failed", "The search was ended before it had finished.");
  if (code > 1) throw new CallError("invalid", (await stderr).trim().replace(/^fatal: /, ""));
  return { lines, more: false };
}

/** The checkpoints' index also lists the ignored files that they have `recorded`. */
export async function searchFiles(
  layout: Layout,
  recorded: ReadonlySet<string>,
  { glob, path, limit }: Params["search.files"],
  { signal }: Incoming,
): Promise<Result<"search.files">> {
  const scope = await scopeOf(layout, path, glob, "icase,");
  const list = async (...flags: string[]) =>
    splitNul(await git(["ls-files", "-z", ...flags, "--", ...scope.pathspecs], { ...scope.options, signal }));
  const [known, gone] = await Promise.all([list("--cached", "--others", ...scope.excludes), list("--deleted")]);
  const isGone = new Set(gone);
  const paths = known
    .filter((file) => !isGone.has(file) && !(scope.excludes.length > 0 && recorded.has(scope.display(file))))
    .sort();
  return { paths: paths.slice(0, limit).map(scope.display), more: paths.length > limit };
}

/** Where git runs and what it looks at. Ignored files are skipped, unless the path asked for is itself ignored. */
async function scopeOf(layout: Layout, path: string, glob: string | undefined, magic = "") {
  const absolute = await locate(layout, path);
  const isFolder = (await stat(absolute)).isDirectory();
  const folder = isFolder ? absolute : dirname(absolute);
  const inWorkspace = isInside(layout.workspace, folder);
  const env = inWorkspace
    ? storeEnv(layout)
    : { ...storeEnv(layout, folder), GIT_INDEX_FILE: join(layout.state, "no-index") };
  const skipsIgnored = isFolder && (folder === layout.workspace || (inWorkspace && !(await isIgnored(layout, folder))));
  const globs = isFolder && glob ? expandBraces(glob.replace(/^\.\//, "")) : [];
  const prefix = inWorkspace ? relative(layout.workspace, folder) : folder;
  return {
    options: { cwd: folder, env },
    excludes: skipsIgnored ? ["--exclude-standard"] : [],
    pathspecs: isFolder
      ? globs.map((one) => `:(${magic}glob)${one.startsWith("**/") ? "" : "**/"}${one}`)
      : [`:(literal)${basename(absolute)}`],
    display: (file: string) => join(prefix, file),
  };
}

function isIgnored(layout: Layout, folder: string) {
  const options = { cwd: layout.workspace, env: storeEnv(layout) };
  return git(["check-ignore", "--no-index", "--", `${folder}/`], options).then(Boolean, () => false);
}

function expandBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  return choices === undefined ? [glob] : choices.split(",").flatMap((one) => expandBraces(`${before}${one}${after}`));
}

/** A hit is `path NUL line NUL column NUL text`; a line of context has no column. */
function parseLine(record: Buffer): Line | undefined {
  const pathEnd = record.indexOf(0);
  const numberEnd = record.indexOf(0, pathEnd + 1);
  if (pathEnd < 0 || numberEnd < 0) return undefined;
  const columnEnd = record.indexOf(0, numberEnd + 1);
  const hit = columnEnd >= 0;
  const bytes = record.subarray((hit ? columnEnd : numberEnd) + 1);
  const clean = (raw: string) => raw.replace(/^\ufeff|\r$/g, "");
  const whole = clean(bytes.toString());
  const hitByte = hit ? Number(record.toString("latin1", numberEnd + 1, columnEnd)) - 1 : 0;
  const cut = whole.length > WINDOW_CHARS;
  const start = cut ? Math.max(0, clean(bytes.toString("utf8", 0, hitByte)).length - WINDOW_CHARS / 3) : 0;
  return {
    path: decodeLossless(record.subarray(0, pathEnd)),
    line: Number(record.toString("latin1", pathEnd + 1, numberEnd)),
    column: start + 1,
    text: whole.slice(start, start + WINDOW_CHARS),
    cut,
    hit,
  };
}

/** Lines of output. A file's name may hold a newline, so a line ends only once its NUL has been seen. */
async function* records(stream: Readable): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, end + 1)) {
      const record = Buffer.concat([...parts, chunk.subarray(start, end)]);
      if (!record.includes(0) && record.toString() !== "--") continue;
      yield record;
      parts = [];
      start = end + 1;
    }
    parts.push(chunk.subarray(start));
  }
}
