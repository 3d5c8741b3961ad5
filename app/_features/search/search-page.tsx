"use client";
import { Search } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { inputClass } from "@/app/_ui/field.tsx";
import { Empty } from "@/app/_ui/states.tsx";
import { TopBar } from "../shell/shell.tsx";
import { FilterBar, type Filters, filtersIn } from "./filters.tsx";
import { Results } from "./results.tsx";

/** The query travels in a URL. */
const MAX_TYPED_CHARS = 500;
const TYPING_PAUSE_MS = 200;

export function SearchPage() {
  const url = useSearchParams();
  const query = (url.get("q") ?? "").slice(0, MAX_TYPED_CHARS);
  const filters = filtersIn(url);
  // Only what has yet to reach the URL, so that a link or the Back button can change the field.
  const [draft, setDraft] = useState<string>();
  if (draft === query) setDraft(undefined);
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => changeUrl({ q: draft }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  return (
    <>
      <title>{t("Search · Stoa")}</title>
      <TopBar>
        <h1 className="font-semibold">{t("Search")}</h1>
      </TopBar>
      <div className="min-h-0 grow overflow-y-auto">
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 px-4 py-4 sm:py-8">
          <search className="grid grid-cols-1 gap-2">
            <input
              type="search"
              aria-label={t("Search sessions")}
              placeholder={t("Search messages, tool calls and results")}
              // biome-ignore lint/a11y/noAutofocus: typing here is what the page is for
              autoFocus
              spellCheck={false}
              maxLength={MAX_TYPED_CHARS}
              value={draft ?? query}
              onChange={({ target }) => setDraft(target.value)}
              className={`${inputClass} h-10! text-base`}
            />
            <FilterBar filters={filters} onChange={changeUrl} />
          </search>
          {query.trim() ? (
            <Results query={query} filters={filters} onFilter={changeUrl} />
          ) : (
            <Empty icon={Search} title={t("Search every session that you can see")}>
              {t("Put a phrase in quotes. End a word with * to find all that begin with it.")}
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}

function changeUrl(fields: Filters | { q: string }) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(fields)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
}
