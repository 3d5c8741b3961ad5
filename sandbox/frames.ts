/** A frame is: payload length (4 bytes), kind (1 byte), call id (4 bytes), payload. */
const HEADER_BYTES = 9;

/** Bulk data travels in small `data` frames, so this bounds only a call's parameters and its result. */
const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

const KINDS = ["open", "data", "end", "credit", "cancel", "result", "failure"] as const;
export type FrameKind = (typeof KINDS)[number];
export type Frame = { kind: FrameKind; id: number; payload: Buffer };

export function encodeFrame({ kind, id, payload }: Frame): Buffer {
  if (payload.length > MAX_PAYLOAD_BYTES) throw new Error(`A message of ${payload.length} bytes is too large to send`);
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32BE(payload.length, 0);
  header.writeUInt8(KINDS.indexOf(kind), 4);
  header.writeUInt32BE(id, 5);
  return Buffer.concat([header, payload]);
}

/**
 * Turns bytes, cut anywhere, into frames. Throws on a bad header, after the frames that came before it and without
 * buffering what it announces.
 */
export class FrameDecoder {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = HEADER_BYTES;

  *push(chunk: Buffer): Generator<Frame> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return;

    let bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    this.#needed = HEADER_BYTES;
    while (bytes.length >= HEADER_BYTES) {
      const length = bytes.readUInt32BE(0);
      const kind = KINDS[bytes.readUInt8(4)];
      if (!kind || length > MAX_PAYLOAD_BYTES) throw new Error("The channel carried bytes that are not a frame");
      if (bytes.length < HEADER_BYTES + length) {
        this.#needed = HEADER_BYTES + length;
        break;
      }
      yield { kind, id: bytes.readUInt32BE(5), payload: bytes.subarray(HEADER_BYTES, HEADER_BYTES + length) };
      bytes = bytes.subarray(HEADER_BYTES + length);
    }
    this.#chunks = bytes.length > 0 ? [bytes] : [];
    this.#size = bytes.length;
  }
}
