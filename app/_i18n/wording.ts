import type { Language } from "./languages.ts";

/** One language's translations, by their English text. `fromServer` has the server's messages. */
export type Wording = { language: Language; strings: Record<string, string>; fromServer: Record<string, string> };

export const ENGLISH: Wording = { language: "en", strings: {}, fromServer: {} };

let current = ENGLISH;

export function wording(): Wording {
  return current;
}

/** Does nothing on the server, where one copy of this module serves every user. */
export function adoptWording(next: Wording) {
  if (typeof window !== "undefined") current = next;
}
