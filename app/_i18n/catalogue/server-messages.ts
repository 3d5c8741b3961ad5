import type { Entries } from "./entries.ts";

export const serverMessages: Entries = {};
