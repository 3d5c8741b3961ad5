import type { Language } from "../languages.ts";
import { ENGLISH, type Wording } from "../wording.ts";

export function wordingFor(language: Language): Wording {
  return { ...ENGLISH, language };
}
