import { sha256 } from "../text/sha256.ts";

/** Hides secret values. It catches accidents, not a program that encodes what it prints. */
export class Mask {
  readonly #names = new Map<string, string>();
  #compiled: RegExp | undefined;

  /** A value stays hidden once it has been added, since a running sandbox may still hold it. */
  add(name: string, value: string) {
    // A terminal changes the line ends of a value that has several lines, such as a key.
    const lines = value.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_CHARS);
    for (const form of [value, JSON.stringify(value).slice(1, -1), ...lines]) this.#names.set(form, name);
    this.#compiled = undefined;
  }

  get #pattern() {
    if (this.#compiled || this.#names.size === 0) return this.#compiled;
    const forms = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    this.#compiled = new RegExp(forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "g");
    return this.#compiled;
  }

  addAll(other: Mask) {
    for (const [form, name] of other.#names) if (!this.#names.has(form)) this.add(name, form);
  }

  /** Two masks that hide the same have the same. */
  get fingerprint() {
    return sha256(String(this.#pattern));
  }

  text = (text: string): string =>
    this.#pattern ? text.replace(this.#pattern, (found) => `[secret ${this.#names.get(found)}]`) : text;

  /** For a file. Each secret becomes as many asterisks, so that sizes and line numbers hold. */
  bytes = (bytes: Buffer): Buffer => {
    let masked = bytes;
    for (const form of this.#names.keys()) {
      // Without its last byte, ASCII in UTF-16 is the same in both byte orders.
      for (const wanted of [Buffer.from(form), Buffer.from(form, "utf16le").subarray(0, -1)]) {
        for (let at = bytes.indexOf(wanted); at >= 0; at = bytes.indexOf(wanted, at + wanted.length)) {
          if (masked === bytes) masked = Buffer.from(bytes);
          masked.set(
            wanted.map((byte) => ([0, 10, 13].includes(byte) ? byte : 42)),
            at,
          );
        }
      }
    }
    return masked;
  };

  /** Every string in a JSON value, but for those that name something: masked, they would name nothing. */
  deep<T>(value: T): T {
    if (!this.#pattern) return value;
    return JSON.parse(
      JSON.stringify(value, (name, part) => (typeof part === "string" && !NAMING.test(name) ? this.text(part) : part)),
    );
  }

  /** For text that comes in pieces. An ending that could be the start of a secret is held until more comes. */
  stream(): { push(piece: string): string; flush(): string } {
    let held = "";
    const release = (length: number) => {
      const ready = held.slice(0, length);
      held = held.slice(length);
      return this.text(ready);
    };
    return {
      push: (piece) => {
        held += piece;
        return release(this.#safeLength(held));
      },
      flush: () => release(held.length),
    };
  }

  #safeLength(text: string) {
    if (!this.#pattern) return text.length;
    let safe = text.length;
    for (const form of this.#names.keys()) {
      const next = (from: number) => text.indexOf(form[0] as string, from);
      let at = next(Math.max(0, text.length - form.length + 1));
      while (at >= 0 && !form.startsWith(text.slice(at))) at = next(at + 1);
      if (at >= 0) safe = Math.min(safe, at);
    }
    const cut = [...text.matchAll(this.#pattern)].find(
      ({ index, 0: found }) => index < safe && index + found.length > safe,
    );
    return cut?.index ?? safe;
  }
}

const NAMING = /^(type|kind|author|path|renamedFrom|key|stamp|hash|tree|commit|mode|id|\w+Id)$/;
const MIN_LINE_CHARS = 8;
/** What could be the start of a secret is shown after this long without more. */
const FLUSH_MS = 40;

/** For a terminal, where an ending cannot be held for long: it may be the echo of a key. */
export function maskedOutput(mask: () => Mask, show: (text: string) => void): (piece: string) => void {
  let current = { mask: mask(), stream: mask().stream() };
  const flush = () => {
    const held = current.stream.flush();
    if (held) show(held);
  };
  const timer = setTimeout(flush, FLUSH_MS).unref();
  return (piece) => {
    if (current.mask !== mask()) {
      flush();
      current = { mask: mask(), stream: mask().stream() };
    }
    const ready = current.stream.push(piece);
    if (ready) show(ready);
    timer.refresh();
  };
}
