import { z } from "zod";
import { MAX_FILE_BYTES } from "../../sandbox/limits.ts";
import { wellFormed } from "../../sandbox/lossless.ts";
import { Problem } from "../problem.ts";
import { sha256 } from "../text/sha256.ts";
import { diffLines } from "./text/line-diff.ts";
import type { ToolContext, ToolView } from "./tool.ts";

const MAX_PATCH_CHARS = 60_000;

export const pathSchema = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes("\0"), "cannot contain NUL")
  .describe("Relative to the workspace, or absolute.");

type Version = { text: string; bytes: Buffer };

/** Writes `after` over `before`, unless the file has changed since `before` was read. */
export async function writeEdit({ sandbox }: ToolContext, path: string, before: Version | undefined, after: Version) {
  const size = after.bytes.length;
  if (size > MAX_FILE_BYTES)
    throw new Problem(
      "invalid",
      `The file tools write up to ${MAX_FILE_BYTES / 2 ** 20} MB, and this is ${size} bytes.`,
    );
  const expectedHash = before && sha256(before.bytes);
  // No signal: a write is over in a moment, and half of one is worse than all of it.
  await sandbox.call("file.write", { path, size, expectedHash }, { input: after.bytes });
  const { added, removed, patch } = diffLines(path, wellFormed(before?.text ?? ""), wellFormed(after.text));
  const shown = patch && patch.length <= MAX_PATCH_CHARS ? patch : undefined;
  const hash = sha256(after.bytes);
  return { kind: "edit", path, hash, created: !before, added, removed, patch: shown } satisfies ToolView;
}
