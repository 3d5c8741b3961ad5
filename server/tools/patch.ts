import { z } from "zod";
import { pathSchema, writeEdit } from "./edit.ts";
import { decodeText } from "./text/encoding.ts";
import { replaceText } from "./text/replace.ts";
import { defineTool, failed, succeeded } from "./tool.ts";

export const patch = defineTool({
  name: "patch",
  toolset: "file",
  readOnly: false,
  maxChars: 2000,
  description:
    "Change part of a file by replacing old_string with new_string. Copy old_string from the file, without line numbers, " +
    "and include just enough lines for it to occur once. Everything else in the file stays as it is. " +
    "For several changes, make several calls in one reply: they run in order.",
  schema: z.object({
    path: pathSchema,
    old_string: z.string().min(1, "cannot be empty; to create a file use write_file"),
    new_string: z.string().describe("Inserted literally. Empty deletes old_string."),
    replace_all: z.boolean().default(false).describe("Replace every occurrence."),
  }),
  intent: ({ path }) => ({ kind: "edit", path }),
  async run({ path, old_string, new_string, replace_all }, context) {
    const { bytes } = await context.sandbox.call("file.read", { path }, { signal: context.signal });
    const file = decodeText(bytes);
    if (!file) return failed(`${path} is a binary file, which patch cannot edit.`);
    const { text, count, firstLine, loose } = replaceText(file.text, old_string, new_string, replace_all);
    const view = await writeEdit(context, path, { text: file.text, bytes }, { text, bytes: file.encode(text) });
    const where = count > 1 ? `in ${count} places` : `at line ${firstLine}`;
    const note = loose
      ? " old_string's whitespace differed from the file's, so the new text was indented to match the file."
      : "";
    return succeeded(`Patched ${path} ${where} (+${view.added} -${view.removed}).${note}`, view);
  },
});
