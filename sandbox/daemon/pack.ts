import { createReadStream } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { CallError, type Incoming } from "../channel.ts";
import { decodeLossless, encodeLossless } from "../lossless.ts";
import type { Params } from "../protocol.ts";
import { locate } from "./files.ts";
import { spawnGit, storeEnv } from "./git.ts";
import type { Layout } from "./layout.ts";

/* The ways in which files leave a sandbox in bulk. Each streams under the channel's back-pressure. */

export function packWorkspace({ workspace }: Layout, { stream, signal }: Incoming) {
  return pipeline(tarOf(workspace, "", JSON.stringify), stream, { signal });
}

export async function downloadEntry(layout: Layout, { path, isFolder }: Params["entry.download"], call: Incoming) {
  const { stream, signal } = call;
  const located = await locate(layout, path);
  const stats = await fs.stat(encodeLossless(located));
  if (!(isFolder ? stats.isDirectory() : stats.isFile()))
    throw new CallError("invalid", `${path} is not a ${isFolder ? "folder" : "file"}`);
  if (isFolder) await pipeline(tarOf(dirname(located), basename(located), String), createGzip(), stream, { signal });
  else await pipeline(createReadStream(encodeLossless(located)), stream, { signal });
}

export async function zipCheckpoint(layout: Layout, { tree }: Params["checkpoint.zip"], { stream, signal }: Incoming) {
  const options = { cwd: layout.workspace, env: storeEnv(layout), signal };
  const { child, exited } = spawnGit(["archive", "--format=zip", tree], options);
  child.stderr.resume();
  await pipeline(child.stdout, stream, { signal });
  if ((await exited) !== 0) throw new CallError("git", "The archive could not be made");
}

function tarOf(root: string, top: string, spell: (name: string) => string): Readable {
  const archive = pack();
  const output = Readable.from(archive, { objectMode: false });
  const addFolder = async (folder: string) => {
    for (const name of await fs.readdir(encodeLossless(join(root, folder)), "buffer").catch(() => [])) {
      const path = join(folder, decodeLossless(name));
      const file = encodeLossless(join(root, path));
      const stats = await fs.lstat(file).catch(() => undefined);
      if (!stats) continue;
      const header = { name: spell(path), mode: stats.mode & 0o777, mtime: stats.mtime };
      if (stats.isDirectory()) {
        archive.entry({ ...header, type: "directory" }).on("error", () => {});
        await addFolder(path);
      } else if (stats.isSymbolicLink()) {
        const linkname = spell(decodeLossless(await fs.readlink(file, "buffer")));
        archive.entry({ ...header, type: "symlink", linkname }).on("error", () => {});
      } else if (
        stats.isFile() &&
        (await fs.access(file, fs.constants.R_OK).then(
          () => true,
          () => false,
        ))
      ) {
        const entry = archive.entry({ ...header, size: stats.size }) as unknown as NodeJS.WritableStream;
        await pipeline(stats.size > 0 ? createReadStream(file, { end: stats.size - 1 }) : Readable.from([]), entry);
      }
    }
  };
  addFolder(top).then(
    () => archive.finalize(),
    (error) => output.destroy(error),
  );
  return output;
}
