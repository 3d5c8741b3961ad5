import { Command } from "cmdk";
import { CircleStop, FileDiff, type LucideIcon, MessageSquare, SquarePen } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { useState } from "react";
import { floatingClass, Overlay } from "@/app/_ui/dialog.tsx";
import { useTheme } from "@/app/_ui/use-theme.ts";
import { useSessions } from "../sessions/session-list.tsx";
import { type Binding, keysOf, trigger, useBinding } from "./bindings.ts";
import { useSettingsPages } from "./settings-pages.ts";
import { THEMES } from "./sidebar.tsx";

type Entry = { id: string; label: string; icon: LucideIcon; aside?: string; run(): void };

export function Palette() {
  const [isOpen, setOpen] = useState(false);
  useBinding("palette", () => setOpen(!isOpen));
  return isOpen && <OpenPalette onClose={() => setOpen(false)} />;
}

function OpenPalette({ onClose }: { onClose(): void }) {
  const router = useRouter();
  const [, setTheme] = useTheme();
  const inSession = usePathname().startsWith("/sessions/");
  const bound = (id: Binding, label: string, icon: LucideIcon): Entry => ({
    id,
    label,
    icon,
    aside: keysOf(id),
    run: () => trigger(id),
  });
  const groups: Record<string, Entry[]> = {
    Commands: [
      bound("newSession", "New session", SquarePen),
      ...(inSession
        ? [bound("toggleChanges", "Show or hide changes", FileDiff), bound("stop", "Stop the turn", CircleStop)]
        : []),
      ...useSettingsPages().map(({ href, label, icon }) => ({
        id: href,
        label: `Settings: ${label}`,
        icon,
        run: () => router.push(href),
      })),
      ...THEMES.map(({ theme, label, icon }) => ({ id: theme, label, icon, run: () => setTheme(theme) })),
    ],
    Sessions: (useSessions(false).data ?? []).map(({ id, title, project }) => ({
      id,
      label: title,
      icon: MessageSquare,
      aside: project.name,
      run: () => router.push(`/sessions/${id}`),
    })),
  };
  return (
    <Overlay title="Search and commands" onClose={onClose} className={floatingClass}>
      <Command
        label="Search and commands"
        vimBindings={false}
        filter={(_id, typed, words = []) =>
          Number(
            typed
              .toLowerCase()
              .split(" ")
              .every((word) => words.join(" ").toLowerCase().includes(word)),
          )
        }
      >
        <Command.Input
          placeholder="Find a session or a command"
          className="h-11 w-full border-b px-4 text-base outline-none"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-6 text-center text-faint">Nothing matches.</Command.Empty>
          {Object.entries(groups)
            .filter(([, entries]) => entries.length > 0)
            .map(([heading, entries]) => (
              <Command.Group
                key={heading}
                heading={<span className="block px-2.5 pt-2 pb-1 text-faint text-xs">{heading}</span>}
              >
                {entries.map(({ id, label, icon: Icon, aside, run }) => (
                  <Command.Item
                    key={id}
                    value={id}
                    keywords={[label, aside ?? ""]}
                    onSelect={() => {
                      onClose();
                      run();
                    }}
                    className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-tint"
                  >
                    <Icon className="text-faint" />
                    <span className="grow truncate">{label}</span>
                    <span className="max-w-40 shrink-0 truncate text-faint text-xs">{aside}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Overlay>
  );
}
