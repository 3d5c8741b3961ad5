import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { CallError, type Incoming } from "../channel.ts";
import { removeEmptyFolders } from "../empty-folders.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import { encodeLossless } from "../lossless.ts";
import type { Content, Params, Result } from "../protocol.ts";
import { collect } from "./files.ts";
import type { Layout } from "./layout.ts";

type Replacement = Params["files.replace"]["files"][number];

/** Pairs each file with its share of the streamed bytes. */
export async function receiveContents<File extends Content>(files: File[], { stream }: Incoming) {
  const all = await collect(stream);
  if (all.length !== files.reduce((sum, { size }) => sum + size, 0))
    throw new CallError("failed", "The content did not arrive whole");
  let at = 0;
  return files.map((file) => {
    at += file.size;
    return { ...file, bytes: all.subarray(at - file.size, at) };
  });
}

export async function createFile(path: Buffer, mode: string, bytes: Buffer) {
  if (mode === "120000") await fs.symlink(bytes, path);
  else await fs.writeFile(path, bytes, { mode: mode === "100755" ? 0o777 : 0o666, flag: "wx" });
}

/**
 * Puts recorded versions back. It never follows a link, never removes a folder that holds anything, and leaves alone
 * a file that is not what the server expects, so that nothing unrecorded is destroyed.
 */
export async function replaceFiles(
  { workspace }: Layout,
  { files }: Params["files.replace"],
  call: Incoming,
  onWritten: (path: string) => void,
): Promise<Result<"files.replace">> {
  const refused: Result<"files.replace">["refused"] = [];
  for (const file of await receiveContents(files, call)) {
    try {
      await replaceOne(workspace, file, file.bytes);
      if (file.mode) onWritten(join(workspace, file.path));
    } catch (error) {
      refused.push({ path: file.path, reason: (error as Error).message });
    }
  }
  return { refused };
}

async function replaceOne(workspace: string, { path, mode, expected }: Replacement, bytes: Buffer) {
  const target = join(workspace, path);
  const lstat = (one: string) => fs.lstat(encodeLossless(one)).catch(() => undefined);
  for (let parent = dirname(target); parent !== workspace; parent = dirname(parent)) {
    if ((await lstat(parent))?.isDirectory() !== false) continue;
    if (!mode) return;
    throw new Error("a folder on its path is now a link or a file");
  }

  const file = encodeLossless(target);
  const stats = await lstat(target);
  if (stats?.isDirectory()) {
    if (!mode) return;
    await fs.rmdir(file).catch(() => Promise.reject(new Error("a folder with files in it is in its place")));
  } else if (expected !== undefined) {
    const isReadable = stats && stats.size <= MAX_FILE_BYTES && (stats.isFile() || stats.isSymbolicLink());
    const held = isReadable && (await (stats.isFile() ? fs.readFile(file) : fs.readlink(file, "buffer")));
    const hash = held ? createHash("sha256").update(held).digest("hex") : stats ? "unknown" : null;
    if (hash !== expected) throw new Error("it holds something that no checkpoint has recorded");
  }

  if (!mode) {
    await fs.rm(file, { force: true });
    return removeEmptyFolders(workspace, dirname(target));
  }
  await fs.mkdir(encodeLossless(dirname(target)), { recursive: true });
  const draft = encodeLossless(join(dirname(target), `.stoa-${randomBytes(6).toString("hex")}`));
  try {
    await createFile(draft, mode, bytes);
    // git records only whether a file is executable. The rest of its mode stays as it is.
    if (stats?.isFile() && mode === (stats.mode & 0o100 ? "100755" : "100644")) await fs.chmod(draft, stats.mode);
    await fs.rename(draft, file);
  } finally {
    await fs.rm(draft, { force: true });
  }
}
