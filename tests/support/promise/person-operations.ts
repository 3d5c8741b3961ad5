import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { choices, isLarge, isPlainText, largeTextOf, linesFor, sha256, textOf } from "./disk.ts";

/* What a person does in the Files pane. */

const FOLDERS = { "": 6, "src/": 3, "archive/": 3, "dist/": 2, "node_modules/": 1 };

const isEditable = (path, file) => isPlainText(path) && !isLarge(file);

/** Notes a version that Stoa has acknowledged. `lines` are those that are new in it. */
function noteSaved(sequence, path, text, lines) {
  const { session, label, time, seqBeforeStep } = sequence;
  sequence.saved.push({ session, label, path, hash: sha256(text), lines, seq: seqBeforeStep, time });
  sequence.observe({ isByPerson: true, discards: true });
}

async function upload(sequence, toText) {
  const { session, files, random, label } = sequence;
  const existing = random.chance(0.3) && random.pick(choices(files, isPlainText));
  const path = existing || `${random.weighted(FOLDERS)}upload-${label}.csv`;
  const lines = linesFor(`person ${label}`);
  const text = toText(lines);
  sequence.describe(path);
  await session.upload(path, text);
  noteSaved(sequence, path, text, lines);
}

export const personOperations = {
  async save(sequence) {
    const { session, files, random, label } = sequence;
    // People come back to the file that they were working on.
    const latest = sequence.saved.at(-1)?.path;
    const editable = choices(files, isEditable);
    const existing = editable.includes(latest) && random.chance(0.3) ? latest : random.pick(editable);
    const isNew = !existing || random.chance(0.25);
    const path = isNew ? random.pick([".env", `${random.weighted(FOLDERS)}person-${label}.md`]) : existing;
    const old = files.get(path);
    if (old && isLarge(old)) return false;
    const lines = old ? readFileSync(join(session.workspace, path), "utf8").split("\n").slice(0, -1) : [];
    const line = `person ${label}`;
    const at = random.below(lines.length);
    lines.splice(at, random.below(2), line);
    sequence.describe(`line ${at + 1} of ${path}`);
    await session.mutate("files.save", { path, text: textOf(lines), hash: old?.hash ?? null });
    noteSaved(sequence, path, textOf(lines), [line]);
  },

  upload: (sequence) => upload(sequence, textOf),
  uploadLarge: (sequence) => upload(sequence, largeTextOf),

  async move(sequence) {
    const { session, files, random, label } = sequence;
    const from = random.pick(choices(files, isPlainText));
    if (!from) return false;
    const to = `${random.weighted(FOLDERS)}${label}-${basename(from)}`;
    sequence.describe(`${from} to ${to}`);
    await session.mutate("files.move", { from, to });
    sequence.observe({ isByPerson: true });
  },

  async delete(sequence) {
    const { session, files, random } = sequence;
    const path = random.pick(choices(files));
    if (!path) return false;
    sequence.describe(path);
    const { token } = await session.mutate("files.delete", { path });
    sequence.undoable.push({ session, procedure: "files.undelete", input: { path, token } });
    sequence.observe({ isByPerson: true, discards: true });
  },
};
