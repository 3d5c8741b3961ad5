import {
  Cog,
  FilePlus2,
  FileText,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestionMark,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { CallItem } from "../items.ts";

/** `verbs` are for a call that is over, and for one that is running or did not succeed. */
type Look = {
  icon: LucideIcon;
  verbs: [done: string, doing: string];
  noun: string;
  target(args: CallItem["args"]): unknown;
};

const LOOKS: Record<string, Look> = {
  terminal: { icon: SquareTerminal, verbs: ["Ran", "Run"], noun: "command", target: (args) => args.command },
  process: {
    icon: Cog,
    verbs: ["Job", "Job"],
    noun: "job check",
    target: (args) => `${args.action ?? ""} ${args.session_id ?? ""}`,
  },
  read_file: { icon: FileText, verbs: ["Read", "Read"], noun: "read", target: (args) => args.path },
  write_file: { icon: FilePlus2, verbs: ["Wrote", "Write"], noun: "edit", target: (args) => args.path },
  patch: { icon: Pencil, verbs: ["Edited", "Edit"], noun: "edit", target: (args) => args.path },
  search_files: { icon: Search, verbs: ["Searched", "Search"], noun: "lookup", target: (args) => args.pattern },
  session_search: {
    icon: Search,
    verbs: ["Searched sessions", "Search sessions"],
    noun: "lookup",
    target: (args) => args.query ?? args.session_id,
  },
  todo: { icon: ListChecks, verbs: ["Planned", "Plan"], noun: "plan update", target: () => "" },
  clarify: {
    icon: MessageCircleQuestionMark,
    verbs: ["Asked", "Ask"],
    noun: "question",
    target: (args) => args.question,
  },
};

export function describeCall({ name, args, result }: CallItem) {
  const unknown: Look = { icon: Wrench, verbs: ["Called", "Call"], noun: "other call", target: () => name };
  const { icon, verbs, noun, target } = (Object.hasOwn(LOOKS, name) && LOOKS[name]) || unknown;
  const text = target(args);
  return {
    icon,
    noun,
    verb: verbs[result?.ok || result?.view ? 0 : 1],
    target: typeof text === "string" ? text.trim().slice(0, 300) : "",
  };
}
