import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { constants, gunzipSync } from "node:zlib";

/*
 * Every line that the test writes is unique, and says who wrote it. So content can be followed through moves, merges and
 * compression by looking for its lines. A snapshot maps each path to its file's hash, size, executable bit and lines.
 */

const TEN_MEGABYTES = 10 * 2 ** 20;
/** The lines of a large file come first, and fit in this many bytes. The rest is padding. */
const HEAD_BYTES = 8192;
const PADDING = `${".".repeat(4095)}\n`.repeat(TEN_MEGABYTES / 4096);

/** The folder in which the agent generates many files at once. No operation picks a single one of them. */
export const GENERATED = "generated/";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const isLarge = (file) => file.size > TEN_MEGABYTES;
export const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
export const largeTextOf = (lines) => textOf(lines) + PADDING;

/** Enough lines for three hunks. */
export function linesFor(label, count = 20) {
  return Array.from({ length: count }, (_, i) => `${label} line ${i + 1}`);
}

export function linesIn(bytes) {
  const isCompressed = bytes[0] === 0x1f && bytes[1] === 0x8b;
  // A killed gzip leaves half a file, which this setting reads as far as it goes.
  const plain = isCompressed ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
  return plain
    .toString("latin1", 0, HEAD_BYTES)
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith(".."));
}

export function write(folder, path, content) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
}

/** Reads all files but those in `.git`. A large file that is untouched since the `earlier` snapshot is not read again. */
export function snapshot(folder, earlier = new Map()) {
  const files = new Map();
  const visit = (prefix) => {
    for (const name of readdirSync(join(folder, prefix)).sort()) {
      if (name === ".git") continue;
      const path = prefix + name;
      const stats = statSync(join(folder, path));
      const stamp = `${stats.ino} ${stats.ctimeMs}`;
      if (stats.isDirectory()) visit(`${path}/`);
      else if (isLarge(stats) && earlier.get(path)?.stamp === stamp) files.set(path, earlier.get(path));
      else {
        const bytes = readFileSync(join(folder, path));
        const isExecutable = (stats.mode & 0o100) !== 0;
        files.set(path, { hash: sha256(bytes), size: stats.size, isExecutable, lines: linesIn(bytes), stamp });
      }
    }
  };
  visit("");
  return files;
}

export function isSameFile(a, b) {
  return a?.hash === b?.hash && a?.isExecutable === b?.isExecutable;
}

/** Whether a file on disk is a version as Stoa describes one. Both may be absent. */
export function isVersion(file, version) {
  return isSameFile(file, version ? { hash: version.hash, isExecutable: version.mode === "100755" } : undefined);
}

export function differingPaths(a, b) {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => !isSameFile(a.get(path), b.get(path)));
}

export function allLines(files, paths = [...files.keys()]) {
  return new Set(paths.flatMap((path) => files.get(path)?.lines ?? []));
}

/** The files that an operation may pick, in a fixed order. */
export function choices(files, isWanted = () => true) {
  return [...files].filter(([path, file]) => !path.startsWith(GENERATED) && isWanted(path, file)).map(([path]) => path);
}

export const isPlainText = (path) => !path.endsWith(".gz") && !path.endsWith(".gitignore");
