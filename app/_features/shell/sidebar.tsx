import { useMutation } from "@tanstack/react-query";
import { Bell, LogOut, Monitor, Moon, Search, Settings, SquarePen, Sun } from "lucide-react";
import Link from "next/link";
import { IconButton } from "@/app/_ui/button.tsx";
import { Logo } from "@/app/_ui/logo.tsx";
import { Menu, MenuDivider, MenuItem } from "@/app/_ui/menu.tsx";
import { useTheme } from "@/app/_ui/use-theme.ts";
import { signOut, useAccount } from "../account/sign-in.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { keysOf, runCommand } from "./commands.ts";
import { useDesktopNotifications } from "./notifications.ts";

export const THEMES = [
  { theme: "system", label: "System theme", icon: Monitor },
  { theme: "light", label: "Light theme", icon: Sun },
  { theme: "dark", label: "Dark theme", icon: Moon },
] as const;

export function Sidebar() {
  const name = useAccount().data?.user?.name ?? "";
  const [current, setTheme] = useTheme();
  const [notifies, toggleNotifications] = useDesktopNotifications();
  const leave = useMutation({ mutationFn: signOut });
  const account = (
    <button
      type="button"
      aria-label={`Account: ${name}`}
      className="flex h-8 min-w-0 grow items-center gap-2 rounded-md px-1.5 hover:bg-tint"
    >
      <span className="grid size-5 shrink-0 place-items-center rounded-full bg-edge font-semibold text-xs">
        {[...name][0]?.toUpperCase()}
      </span>
      <span className="truncate">{name}</span>
    </button>
  );
  return (
    <nav aria-label="Sessions" className="flex h-full flex-col bg-panel">
      <div className="flex h-11 shrink-0 items-center justify-between pr-2 pl-3.5">
        <Link href="/" className="flex items-center gap-2 font-semibold text-base tracking-tight">
          <Logo />
          Stoa
        </Link>
        <IconButton
          icon={Search}
          label={`Search and commands (${keysOf("palette")})`}
          onClick={() => runCommand("palette")}
        />
      </div>
      <Link
        href="/"
        title={keysOf("newSession")}
        className="mx-2 mb-1 flex h-8 shrink-0 items-center gap-2 rounded-md px-2 font-medium hover:bg-tint"
      >
        <SquarePen className="text-soft" />
        New session
      </Link>
      <SessionList />
      <div className="flex items-center gap-1 border-t p-2">
        <Menu trigger={account}>
          {THEMES.map(({ theme, label, icon }) => (
            <MenuItem key={theme} icon={icon} checked={theme === current} onSelect={() => setTheme(theme)}>
              {label}
            </MenuItem>
          ))}
          <MenuDivider />
          <MenuItem icon={Bell} checked={notifies} onSelect={toggleNotifications}>
            Desktop notifications
          </MenuItem>
          <MenuItem icon={LogOut} onSelect={() => leave.mutate()}>
            Sign out
          </MenuItem>
        </Menu>
        <Link
          href="/settings/projects"
          aria-label="Settings"
          title="Settings"
          className="grid size-7 shrink-0 place-items-center rounded-md text-soft hover:bg-tint hover:text-ink"
        >
          <Settings />
        </Link>
      </div>
    </nav>
  );
}
