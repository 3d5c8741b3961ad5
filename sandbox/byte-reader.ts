/** Reads a stream in portions of known lengths. */
export class ByteReader {
  readonly #source: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.#source = source[Symbol.asyncIterator]();
  }

  /** The next `size` bytes, in pieces. */
  async *pieces(size: number): AsyncGenerator<Buffer> {
    for (let wanted = size; wanted > 0; ) {
      await this.#fill();
      const piece = this.#held.subarray(0, wanted);
      this.#held = this.#held.subarray(piece.length);
      wanted -= piece.length;
      yield piece;
    }
  }

  async bytes(size: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for await (const piece of this.pieces(size)) pieces.push(piece);
    return Buffer.concat(pieces);
  }

  /** Up to the next newline, which is dropped. A longer line than `maxBytes` is an error. */
  async line(maxBytes: number): Promise<string> {
    let text = "";
    while (text.length <= maxBytes) {
      await this.#fill();
      const end = this.#held.indexOf(10);
      text += (await this.bytes(end < 0 ? this.#held.length : end + 1)).toString("latin1");
      if (end >= 0) return text.slice(0, -1);
    }
    throw new Error("A line is too long");
  }

  async #fill() {
    while (this.#held.length === 0) {
      const next = await this.#source.next();
      if (next.done) throw new Error("The content did not arrive whole");
      this.#held = next.value;
    }
  }
}
