import { isUtf8 } from "node:buffer";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import { countStrayBytes, decodeLossless, encodeLossless } from "../../../sandbox/lossless.ts";
import { Problem } from "../../problem.ts";

/** A file as text. `encode(text)` is always the file's own bytes again, byte order mark included. */
type TextFile = { text: string; encoding: string; encode(text: string): Buffer };

const MARKS: [encoding: string, mark: Buffer][] = [
  ["UTF-8", Buffer.of(0xef, 0xbb, 0xbf)],
  ["UTF-32LE", Buffer.of(0xff, 0xfe, 0, 0)],
  ["UTF-32BE", Buffer.of(0, 0, 0xfe, 0xff)],
  ["UTF-16LE", Buffer.of(0xff, 0xfe)],
  ["UTF-16BE", Buffer.of(0xfe, 0xff)],
];
const NO_MARK = Buffer.alloc(0);
const SAMPLE_BYTES = 64 * 1024;

/** Undefined for a binary file. */
export function decodeText(bytes: Buffer): TextFile | undefined {
  const [marked, mark = NO_MARK] = MARKS.find(([, one]) => one.equals(bytes.subarray(0, one.length))) ?? [];
  const body = bytes.subarray(mark.length);
  if (marked && marked !== "UTF-8") return exactly(body, marked, mark);
  if (body.subarray(0, 8000).includes(0)) return undefined;

  const text = decodeLossless(body);
  const asUtf8 = { text, encoding: "UTF-8", encode: (next: string) => Buffer.concat([mark, encodeLossless(next)]) };
  if (marked || isUtf8(body)) return asUtf8;
  // A few bad bytes among good UTF-8 are damage. Mostly bad ones are another encoding.
  const strays = countStrayBytes(text);
  if (text.replace(/[\0-\x7f]+/g, "").length - strays >= strays) return asUtf8;
  for (const encoding of guesses(body)) {
    const file = exactly(body, encoding, NO_MARK);
    if (file) return file;
  }
  return asUtf8;
}

function guesses(bytes: Buffer): string[] {
  // Source code is mostly ASCII, which says nothing about its encoding and would drown the lines that do.
  const telling = bytes
    .toString("latin1")
    .split("\n")
    .filter((line) => /[\x80-\xff]/.test(line));
  const sample = telling.join("\n").slice(0, SAMPLE_BYTES);
  const matches = analyse(Buffer.from(sample, "latin1")).filter(({ name }) => !/^(UTF|ISO-2022|ASCII)/.test(name));
  // In Western text high bytes stand alone among letters. In other scripts they come in runs.
  const inRuns =
    (sample.match(/[\x80-\xff]{3,}/g) ?? []).join("").length * 2 > (sample.match(/[\x80-\xff]/g) ?? []).length;
  if (!inRuns && (matches[0]?.confidence ?? 0) < 60) return ["windows-1252", "ISO-8859-1"];
  // chardet gives every double-byte encoding the same low score on a short text, so then the commonest goes first.
  const sure = matches
    .filter(({ confidence }) => confidence >= 30)
    .map(({ name }) => name.replace("ISO-8859-1", "windows-1252"));
  return [...sure, "GB18030", "Shift_JIS", ...matches.map(({ name }) => name), "ISO-8859-1"];
}

function exactly(body: Buffer, encoding: string, mark: Buffer): TextFile | undefined {
  if (!iconv.encodingExists(encoding)) return undefined;
  const decode = (bytes: Buffer) => iconv.decode(bytes, encoding, { stripBOM: false });
  const text = decode(body);
  if (!iconv.encode(text, encoding).equals(body)) return undefined;
  return {
    text,
    encoding,
    encode(next) {
      const bytes = iconv.encode(next, encoding);
      if (decode(bytes) === next) return Buffer.concat([mark, bytes]);
      const lost = [...new Set(next)].find((character) => decode(iconv.encode(character, encoding)) !== character);
      throw new Problem(
        "invalid",
        `The file is in ${encoding}, which cannot hold "${lost}", so nothing was written. Use an escape, or convert the file with iconv.`,
      );
    },
  };
}
