import { ByteReader } from "../byte-reader.ts";
import type { Incoming } from "../channel.ts";
import type { Replacement } from "../protocol.ts";
import { createFile } from "../replacements.ts";

/** Reads a `FileStream`, and writes each new content to the path that `placeOf` gives. */
export async function receiveFiles(
  listBytes: number,
  { stream }: Incoming,
  placeOf: (file: Replacement, index: number) => string,
): Promise<Replacement[]> {
  const reader = new ByteReader(stream.iterator({ destroyOnReturn: false }));
  const files: Replacement[] = JSON.parse((await reader.bytes(listBytes)).toString());
  for (const [index, file] of files.entries())
    if (file.after) await createFile(placeOf(file, index), file.after.mode, reader.pieces(file.after.size));
  return files;
}
