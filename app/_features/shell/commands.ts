import {
  AppWindow,
  CalendarClock,
  CircleStop,
  Columns3,
  Cpu,
  FileDiff,
  FileSearch,
  FlaskConical,
  FolderTree,
  FoldVertical,
  GitFork,
  GitPullRequestArrow,
  History,
  Inbox,
  Layers,
  type LucideIcon,
  Maximize2,
  Pencil,
  Puzzle,
  Search,
  Share2,
  ShieldCheck,
  SquarePen,
  SquareTerminal,
  TextSearch,
} from "lucide-react";
import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { t } from "@/app/_i18n/t.ts";

/** `keys` are pressed with Ctrl, or with Command on a Mac. `slash` is the command's name in the composer. */
type Command = { label: string; icon: LucideIcon; keys?: string; slash?: string; takesText?: true };

/** Every command: the palette, the shortcuts and the slash commands all read this table. */
const commands = () =>
  ({
    palette: { label: t("Search and commands"), icon: Search, keys: "k" },
    newSession: { label: t("New session"), icon: SquarePen, keys: "shift+o", slash: "new" },
    inbox: { label: t("Inbox"), icon: Inbox, slash: "inbox" },
    skills: { label: t("Skills"), icon: Puzzle, slash: "skills" },
    schedules: { label: t("Schedules"), icon: CalendarClock, slash: "schedules" },
    evals: { label: t("Evals"), icon: FlaskConical, slash: "evals" },
    searchSessions: { label: t("Search in all sessions"), icon: Search, slash: "find", takesText: true },
    stop: { label: t("Stop the turn"), icon: CircleStop, keys: ".", slash: "stop" },
    changes: { label: t("Show or hide changes"), icon: FileDiff, keys: "shift+g", slash: "changes" },
    files: { label: t("Show or hide files"), icon: FolderTree, keys: "shift+e", slash: "files" },
    preview: { label: t("Show or hide the preview"), icon: AppWindow, keys: "shift+u", slash: "preview" },
    context: { label: t("Show or hide the context"), icon: Layers, keys: "shift+x", slash: "context" },
    compact: { label: t("Compact the conversation"), icon: FoldVertical, slash: "compact", takesText: true },
    terminal: { label: t("Show or hide the terminal"), icon: SquareTerminal, keys: "`", slash: "terminal" },
    widen: { label: t("Widen or narrow the pane"), icon: Maximize2, keys: "shift+l" },
    quickOpen: { label: t("Open a file"), icon: FileSearch, keys: "p", slash: "open", takesText: true },
    search: { label: t("Search in files"), icon: TextSearch, keys: "shift+f", slash: "search", takesText: true },
    ship: { label: t("Ship: commit, push or download"), icon: GitPullRequestArrow, slash: "ship" },
    share: { label: t("Share, or ask for a review"), icon: Share2, slash: "share" },
    rewind: { label: t("Rewind to before the last message"), icon: History, slash: "rewind" },
    fork: { label: t("Fork this session"), icon: GitFork, slash: "fork" },
    compare: { label: t("Compare models on one prompt"), icon: Columns3, slash: "compare", takesText: true },
    model: { label: t("Change the model"), icon: Cpu, slash: "model", takesText: true },
    mode: { label: t("Change when the agent asks"), icon: ShieldCheck, slash: "mode" },
    rename: { label: t("Rename this session"), icon: Pencil, slash: "rename", takesText: true },
  }) satisfies Record<string, Command>;

type CommandId = keyof ReturnType<typeof commands>;

const actions = new Map<CommandId, (argument: string) => void>();
const listeners = new Set<() => void>();
let available: (Command & { id: CommandId })[] = [];

/** Command and backquote belongs to macOS. */
const usesMeta = (keys: string) => /Mac|iPhone|iPad/.test(navigator.userAgent) && keys !== "`";

export function keysOf(id: CommandId): string | undefined {
  const { keys }: Command = commands()[id];
  if (!keys) return undefined;
  const [key, shift] = [keys.at(-1)?.toUpperCase(), keys.startsWith("shift")];
  return usesMeta(keys) ? `⌘${shift ? "⇧" : ""}${key}` : `Ctrl+${shift ? "Shift+" : ""}${key}`;
}

/** `argument` is what followed a slash command. */
export function runCommand(id: CommandId, argument = "") {
  actions.get(id)?.(argument);
}

export function commandFor(event: KeyboardEvent): CommandId | undefined {
  // On some layouts the backquote is a dead key, which has no name.
  const key = event.code === "Backquote" ? "`" : event.key?.toLowerCase();
  const pressed = `${event.shiftKey ? "shift+" : ""}${key}`;
  const isHeld = !event.altKey && (usesMeta(pressed) ? event.metaKey : event.ctrlKey);
  return isHeld ? available.find(({ keys }) => keys === pressed)?.id : undefined;
}

/** Offers a command for as long as the component is there. */
export function useCommand(id: CommandId, action: (argument: string) => void, isEnabled = true) {
  const act = useEffectEvent(action);
  useEffect(() => {
    if (!isEnabled) return;
    const own = (argument: string) => act(argument);
    const onKey = (event: KeyboardEvent) => {
      if (event.defaultPrevented || commandFor(event) !== id) return;
      event.preventDefault();
      own("");
    };
    const publish = () => {
      available = (Object.keys(commands()) as CommandId[]).flatMap((one) =>
        actions.has(one) ? [{ id: one, ...commands()[one] }] : [],
      );
      for (const listener of listeners) listener();
    };
    actions.set(id, own);
    publish();
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      if (actions.get(id) === own) actions.delete(id);
      publish();
    };
  }, [id, isEnabled]);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** The commands that the page offers now. */
export function useCommands() {
  const read = () => available;
  return useSyncExternalStore(subscribe, read, read);
}
