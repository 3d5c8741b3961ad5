import * as fs from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { pack } from "tar-stream";
import { decodeLossless, encodeLossless } from "../lossless.ts";
import { piecesOf } from "../pieces.ts";

/** An unreadable file or folder is left out. A file that shrank while it was read is filled up with zeros. */
type OnFlaw = (path: string, flaw: "unreadable" | "shrank") => void;

const refuseShrunk: OnFlaw = (path, flaw) => {
  if (flaw === "shrank") throw new Error(`${path} changed while it was being read`);
};

/** The folders `tops` under `root`, which programs may be changing meanwhile. Links are not followed. */
export function tarOf(root: string, tops: string[], spell: (name: string) => string, onFlaw = refuseShrunk): Readable {
  const archive = pack();
  const output = Readable.from(archive, { objectMode: false });
  const unlessGone = (path: string) => (error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") onFlaw(path, "unreadable");
    return undefined;
  };

  async function addFile(path: string, header: { name: string; mode: number; mtime: Date }) {
    const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
    const flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
    const file = await fs.open(encodeLossless(join(root, path)), flags).catch(unlessGone(path));
    if (!file) return;
    try {
      const { size } = await file.stat();
      const entry = archive.entry({ ...header, size }) as unknown as NodeJS.WritableStream;
      await pipeline(
        piecesOf(file, size, () => onFlaw(path, "shrank")),
        entry,
      );
    } finally {
      await file.close();
    }
  }

  async function addFolder(folder: string) {
    const listed = await fs.readdir(encodeLossless(join(root, folder)), "buffer").catch(unlessGone(folder));
    const names = (listed ?? []).map(decodeLossless);
    // git writes an object before the index or the ref that names it, so in this order nothing names a missing one.
    for (const name of names.sort((a, b) => Number(a === "objects") - Number(b === "objects"))) {
      const path = join(folder, name);
      const file = encodeLossless(join(root, path));
      const stats = await fs.lstat(file).catch(unlessGone(path));
      if (!stats) continue;
      const header = { name: spell(path), mode: stats.mode & 0o777, mtime: stats.mtime };
      if (stats.isDirectory()) {
        archive.entry({ ...header, type: "directory" }).on("error", () => {});
        await addFolder(path);
      } else if (stats.isSymbolicLink()) {
        const target = await fs.readlink(file, "buffer").catch(unlessGone(path));
        const linkname = target && spell(decodeLossless(target));
        if (linkname) archive.entry({ ...header, type: "symlink", linkname }).on("error", () => {});
      } else if (stats.isFile()) await addFile(path, header);
    }
  }

  (async () => {
    for (const top of tops) await addFolder(top);
  })().then(
    () => archive.finalize(),
    (error) => output.destroy(error),
  );
  return output;
}
