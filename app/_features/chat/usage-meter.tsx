import { formatCount } from "@/app/_ui/format.ts";
import type { Transcript } from "./transcript.ts";

/** By the provider's own counts. What it does not report is left unsaid rather than shown as zero. */
export function UsageMeter({ usage, contextWindow }: { usage: Transcript["usage"]; contextWindow?: number }) {
  const { context, input, cachedInput, output, cost } = usage;
  if (context === undefined) return null;
  const share = contextWindow ? Math.min(100, Math.round((context / contextWindow) * 100)) : undefined;
  const count = (tokens: number) => tokens.toLocaleString("en");
  const details = [
    `Context: ${count(context)} tokens${contextWindow ? ` of ${count(contextWindow)}` : " (the model's window is not set)"}`,
    `This session: ${count(input)} in (${count(cachedInput)} cached), ${count(output)} out`,
    `Cost: ${cost === undefined ? "not reported by the provider" : `$${cost.toFixed(4)}`}`,
  ];
  return (
    <span
      title={details.join("\n")}
      className="flex shrink-0 items-center gap-1.5 px-1.5 text-faint text-xs tabular-nums"
    >
      {share !== undefined && (
        <svg
          viewBox="0 0 16 16"
          role="img"
          aria-label={`${share}% of the context window`}
          className="size-3.5 -rotate-90 fill-none stroke-[2.5]"
        >
          <circle cx="8" cy="8" r="6" className="stroke-line" />
          <circle
            cx="8"
            cy="8"
            r="6"
            pathLength="100"
            strokeDasharray={`${share} 100`}
            className={share > 85 ? "stroke-warn" : "stroke-soft"}
          />
        </svg>
      )}
      {formatCount(context)}
      {contextWindow ? ` / ${formatCount(contextWindow)}` : " tokens"}
      {cost !== undefined && ` · $${cost.toFixed(cost < 0.1 ? 3 : 2)}`}
    </span>
  );
}
