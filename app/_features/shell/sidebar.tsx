import { useMutation } from "@tanstack/react-query";
import {
  Bell,
  CalendarClock,
  FlaskConical,
  Inbox,
  LogOut,
  type LucideIcon,
  Monitor,
  Moon,
  Puzzle,
  Search,
  Settings,
  SquarePen,
  Sun,
  UserRound,
} from "lucide-react";
import Link from "next/link";
import { usePathname, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Avatar } from "@/app/_ui/avatar.tsx";
import { IconButton } from "@/app/_ui/button.tsx";
import { Logo } from "@/app/_ui/logo.tsx";
import { Menu, MenuDivider, MenuItem } from "@/app/_ui/menu.tsx";
import { useTheme } from "@/app/_ui/use-theme.ts";
import { signOut, useAccount } from "../account/sign-in.ts";
import { usePendingMemory } from "../memory/pending.tsx";
import { useExpiryWarnings } from "../operations/expiry-warnings.tsx";
import { useScheduleInbox } from "../schedules/queries.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { useInbox } from "../sharing/inbox.ts";
import { useProposals } from "../skills/queries.ts";
import { useCapBlocks } from "../spend/cap-blocks.tsx";
import { keysOf, runCommand } from "./commands.ts";
import { useDesktopNotifications } from "./notifications.ts";

export const themes = () =>
  [
    { theme: "system", label: t("System theme"), icon: Monitor },
    { theme: "light", label: t("Light theme"), icon: Sun },
    { theme: "dark", label: t("Dark theme"), icon: Moon },
  ] as const;

type PlaceProps = { href: string; icon: LucideIcon; title?: string; children: ReactNode };

/** A link in a list of places, marked while the page is that one or one within it. */
export function PlaceLink({ icon: Icon, children, ...link }: PlaceProps) {
  const path = usePathname();
  return (
    <Link
      {...link}
      aria-current={path === link.href || path.startsWith(`${link.href}/`) ? "page" : undefined}
      className="mx-2 flex h-8 shrink-0 items-center gap-2 rounded-md px-2 font-medium hover:bg-tint aria-[current]:bg-tint"
    >
      <Icon className="text-soft" />
      {children}
    </Link>
  );
}

export function Sidebar() {
  const router = useRouter();
  const { id = "", name = "", may } = useAccount().data?.user ?? {};
  const waiting =
    (useInbox().data?.length ?? 0) +
    (usePendingMemory().data?.length ?? 0) +
    useProposals().waiting.length +
    (useCapBlocks().blocks?.length ?? 0) +
    (useExpiryWarnings().data?.length ?? 0) +
    (useScheduleInbox().data?.length ?? 0);
  const [current, setTheme] = useTheme();
  const [notifies, toggleNotifications] = useDesktopNotifications();
  const leave = useMutation({ mutationFn: signOut });
  const account = (
    <button
      type="button"
      aria-label={t("Account: {name}", { name })}
      className="flex h-8 min-w-0 grow items-center gap-2 rounded-md px-1.5 hover:bg-tint"
    >
      <Avatar id={id} name={name} />
      <span className="truncate">{name}</span>
    </button>
  );
  return (
    <nav aria-label={t("Sessions")} className="flex h-full flex-col bg-panel">
      <div className="flex h-11 shrink-0 items-center justify-between pr-2 pl-3.5">
        <Link href="/" className="flex items-center gap-2 font-semibold text-base tracking-tight">
          <Logo />
          Stoa
        </Link>
        <IconButton
          icon={Search}
          label={t("Search and commands ({keys})", { keys: keysOf("palette") ?? "" })}
          onClick={() => runCommand("palette")}
        />
      </div>
      {may?.work && (
        <PlaceLink href="/" icon={SquarePen} title={keysOf("newSession")}>
          {t("New session")}
        </PlaceLink>
      )}
      <PlaceLink href="/search" icon={Search}>
        {t("Search")}
      </PlaceLink>
      <PlaceLink href="/skills" icon={Puzzle}>
        {t("Skills")}
      </PlaceLink>
      <PlaceLink href="/schedules" icon={CalendarClock}>
        {t("Schedules")}
      </PlaceLink>
      {may?.work && (
        <PlaceLink href="/evals" icon={FlaskConical}>
          {t("Evals")}
        </PlaceLink>
      )}
      <PlaceLink href="/inbox" icon={Inbox}>
        {t("Inbox")}
        {waiting > 0 && (
          <span className="ml-auto min-w-4.5 rounded-full bg-accent px-1 text-center text-on-accent text-xs">
            {waiting}
          </span>
        )}
      </PlaceLink>
      <SessionList />
      <div className="flex items-center gap-1 border-t p-2">
        <Menu trigger={account}>
          {themes().map(({ theme, label, icon }) => (
            <MenuItem key={theme} icon={icon} checked={theme === current} onSelect={() => setTheme(theme)}>
              {label}
            </MenuItem>
          ))}
          <MenuDivider />
          <MenuItem icon={Bell} checked={notifies} onSelect={toggleNotifications}>
            {t("Desktop notifications")}
          </MenuItem>
          <MenuItem icon={UserRound} onSelect={() => router.push("/settings/account")}>
            {t("Account settings")}
          </MenuItem>
          <MenuItem icon={LogOut} onSelect={() => leave.mutate()}>
            {t("Sign out")}
          </MenuItem>
        </Menu>
        <Link
          href={may?.work ? "/settings/projects" : "/settings/account"}
          aria-label={t("Settings")}
          title={t("Settings")}
          className="grid size-7 shrink-0 place-items-center rounded-md text-soft hover:bg-tint hover:text-ink"
        >
          <Settings />
        </Link>
      </div>
    </nav>
  );
}
