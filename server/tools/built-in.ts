import { clarify } from "./clarify.ts";
import { patch } from "./patch.ts";
import { processTool } from "./process.ts";
import { readFile } from "./read-file.ts";
import { searchFiles } from "./search-files.ts";
import { sessionSearch } from "./session-search.ts";
import { terminal } from "./terminal.ts";
import { todo } from "./todo.ts";
import type { Toolset } from "./tool.ts";
import { writeFile } from "./write-file.ts";

export const BUILT_IN_TOOLS = [
  terminal,
  processTool,
  readFile,
  writeFile,
  patch,
  searchFiles,
  todo,
  clarify,
  sessionSearch,
];

export const DEFAULT_TOOLSETS: readonly Toolset[] = ["terminal", "file", "todo", "clarify", "session_search"];
