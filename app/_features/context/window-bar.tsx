import type { ReactNode } from "react";
import { t } from "@/app/_i18n/t.ts";
import { formatNumber } from "@/app/_ui/format.ts";
import { groups, type Overview, sources } from "./words.ts";

/** What fills the window now. */
export function WindowBar({ overview, action }: { overview: Overview; action: ReactNode }) {
  const { window, threshold, tokens, scale, ledger, isPromptHidden } = overview;
  const of = sources();
  const parts = Object.entries(groups())
    .map(([name, group]) => ({
      ...group,
      tokens: ledger.reduce((sum, row) => sum + (of[row.source].group === name ? row.tokens : 0), 0),
    }))
    .filter((part) => part.tokens > 0);
  const percent = (count: number) => `${(count / Math.max(tokens, window ?? threshold)) * 100}%`;
  const used = formatNumber(tokens);
  const notes = [
    t("Compaction starts at {tokens}.", { tokens: formatNumber(threshold) }),
    !window && t("The model's window is not set."),
    Math.abs(scale - 1) >= 0.005 &&
      t("Counts are scaled by {scale} to match the provider's.", { scale: scale.toFixed(2) }),
    isPromptHidden && t("The system prompt and personal memory are left out: only the session's owner can see them."),
  ];
  return (
    <section className="grid grid-cols-1 gap-2.5">
      <header className="flex min-h-7 items-center justify-between gap-3">
        <h2 className="font-semibold text-base tabular-nums">
          {window
            ? t("{used} of {size} tokens", { used, size: formatNumber(window) })
            : t("{count} tokens", { count: used })}
        </h2>
        {action}
      </header>
      <div aria-hidden className="relative">
        <div className="flex h-3 gap-px overflow-hidden rounded bg-tint">
          {parts.map(({ label, colour, tokens }) => (
            <span key={label} title={label} style={{ width: percent(tokens) }} className={`min-w-0.5 ${colour}`} />
          ))}
        </div>
        <span
          style={{ left: percent(threshold) }}
          className="absolute -inset-y-1 border-faint border-l border-dashed"
        />
      </div>
      <dl className="grid @lg:grid-cols-2 grid-cols-1 gap-x-8 gap-y-1 text-xs">
        {parts.map(({ label, colour, tokens }) => (
          <div key={label} className="flex items-center gap-2">
            <dt className="flex grow items-center gap-2 text-soft">
              <span className={`size-2 rounded-xs ${colour}`} />
              {label}
            </dt>
            <dd className="tabular-nums">{formatNumber(tokens)}</dd>
          </div>
        ))}
      </dl>
      <p className="text-faint text-xs">{notes.filter(Boolean).join(" ")}</p>
    </section>
  );
}
