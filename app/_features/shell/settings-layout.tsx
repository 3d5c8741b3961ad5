"use client";
import { Lock } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Empty } from "@/app/_ui/states.tsx";
import { useSettingsPages } from "./settings-pages.ts";
import { TopBar } from "./shell.tsx";

const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ inline: "center", block: "nearest" });

export function SettingsLayout({ children }: { children: ReactNode }) {
  const path = usePathname();
  const pages = useSettingsPages();
  return (
    <>
      <title>{t("Settings · Stoa")}</title>
      <TopBar>
        <h1 className="mr-2 font-semibold max-sm:sr-only">{t("Settings")}</h1>
        <nav aria-label={t("Settings")} className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
          {pages.map(({ href, label }) => (
            <Link
              key={href}
              href={href}
              ref={path.startsWith(href) ? reveal : undefined}
              aria-current={path.startsWith(href) ? "page" : undefined}
              className="flex h-7 items-center whitespace-nowrap rounded-md px-2.5 font-medium text-soft hover:text-ink aria-[current]:bg-tint aria-[current]:text-ink"
            >
              {label}
            </Link>
          ))}
        </nav>
      </TopBar>
      <div className="min-h-0 grow overflow-y-auto">
        <div className="mx-auto grid max-w-2xl grid-cols-1 gap-10 px-4 py-8">
          {pages.some(({ href }) => path.startsWith(href)) ? (
            children
          ) : (
            <Empty icon={Lock} title={t("Your role has no such settings")} />
          )}
        </div>
      </div>
    </>
  );
}
