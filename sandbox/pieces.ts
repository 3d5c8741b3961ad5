import type { FileHandle } from "node:fs/promises";

const PIECE = 2 ** 18;

/** Exactly `size` bytes, since a tar header has already promised them. A file that shrinks is filled up with zeros. */
export async function* piecesOf(file: FileHandle, size: number, onShrunk = () => {}) {
  let hasShrunk = false;
  for (let at = 0; at < size; ) {
    const piece = Buffer.alloc(Math.min(PIECE, size - at));
    const bytesRead: number = hasShrunk ? 0 : (await file.read(piece, 0, piece.length, at)).bytesRead;
    if (bytesRead === 0 && !hasShrunk) onShrunk();
    hasShrunk = bytesRead === 0;
    at += bytesRead || piece.length;
    yield piece.subarray(0, bytesRead || piece.length);
  }
}
