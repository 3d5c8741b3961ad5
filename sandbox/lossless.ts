import { isUtf8 } from "node:buffer";

/*
 * UTF-8 that survives bytes which are not UTF-8, as file names and old source files may hold. Each stray byte
 * becomes one lone surrogate (U+DC80 to U+DCFF), which no valid text contains and which JSON carries intact.
 */
const STRAY = /([\udc80-\udcff])/u;

export function decodeLossless(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes.readUInt8(at);
    const length = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0x80 || isUtf8(bytes.subarray(at, at + length))) {
      at += length;
    } else {
      parts.push(bytes.toString("utf8", start, at), String.fromCharCode(0xdc00 + lead));
      start = ++at;
    }
  }
  return parts.join("") + bytes.toString("utf8", start);
}

export function encodeLossless(text: string): Buffer {
  const parts = text.split(STRAY);
  return Buffer.concat(parts.map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}

export function countStrayBytes(text: string): number {
  return (text.split(STRAY).length - 1) / 2;
}

/** The text with each lone surrogate replaced, as a model's API requires. */
export function wellFormed(text: string): string {
  return text.replace(/[\ud800-\udfff]/gu, "\ufffd");
}
