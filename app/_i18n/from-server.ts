import { fill, PLACEHOLDER } from "./t.ts";
import { wording } from "./wording.ts";

/** The values that `message` has in the places of the template's placeholders, if it fits the template. */
function valuesIn(message: string, template: string): Record<string, string> | undefined {
  const source = template
    .split(PLACEHOLDER)
    .map((part, at) => (at % 2 ? `(?<${part}>.+?)` : part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")))
    .join("");
  const match = new RegExp(`^${source}$`).exec(message);
  return match ? { ...match.groups } : undefined;
}

/** Anything longer is a program's output, and slow to match. */
const MAX_CHARS = 1000;

function translated(message: string): string | undefined {
  for (const [template, translation] of Object.entries(wording().fromServer)) {
    const values = message.length <= MAX_CHARS && valuesIn(message, template);
    if (!values) continue;
    // A `{phrase}` is a message itself. Without a translation of its own, the sentence would be half in English.
    const phrase = values.phrase === undefined ? "" : translated(values.phrase);
    if (phrase !== undefined) return fill(translation, { ...values, phrase });
  }
  return undefined;
}

/**
 * The server writes only English. A message that fits a template of the catalogue is translated, and others stay.
 * Where a known clause leads someone else's words, as in "The provider is overloaded: 529 …", that clause is.
 */
export function fromServer(message: string): string {
  const [, clause = "", rest = ""] = /^([^.:]+)(: .*|\.)$/s.exec(message) ?? [];
  const lead = translated(clause);
  return translated(message) ?? (lead ? lead + rest.replace(/^\.$/, "。").replace(/^: /, "：") : message);
}
