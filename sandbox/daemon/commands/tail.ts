import { OUTPUT_KEPT_BYTES } from "../../limits.ts";

/** The last `OUTPUT_KEPT_BYTES` of a stream of any length. */
export class Tail {
  /** How many bytes have ever been added. */
  total = 0;
  #ring: Buffer | undefined;

  add(chunk: Buffer) {
    // Pages that are never written cost no memory, so a quiet job stays cheap.
    this.#ring ??= Buffer.allocUnsafeSlow(OUTPUT_KEPT_BYTES);
    for (let copied = 0; copied < chunk.length; ) {
      const size = chunk.copy(this.#ring, this.total % OUTPUT_KEPT_BYTES, copied);
      copied += size;
      this.total += size;
    }
  }

  /** What is still held of the bytes from `offset` on, and how many before those are gone. */
  since(offset: number): { bytes: Buffer; omitted: number } {
    const start = Math.max(offset, this.total - OUTPUT_KEPT_BYTES);
    const ring = this.#ring ?? Buffer.alloc(0);
    const bytes = Buffer.concat([ring.subarray(start % OUTPUT_KEPT_BYTES), ring], this.total - start);
    return { bytes, omitted: start - offset };
  }
}
