/** Translations by their English text. */
export type Entries = Record<string, [simplified: string, traditional: string]>;
