import { formatCost, formatCount } from "@/app/_ui/format.ts";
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
    `Cost: ${cost === undefined ? "unknown" : `$${cost.toFixed(4)}`}`,
  ];
  return (
    <span
      title={details.join("\n")}
      className="flex shrink-0 items-center gap-1.5 px-1.5 @max-md:hidden text-faint text-xs tabular-nums"
    >
      {share !== undefined && (
        <span
          role="img"
          aria-label={`${share}% of the context window`}
          className="h-1 w-7 overflow-hidden rounded-full bg-edge"
        >
          <span
            style={{ width: `${share}%` }}
            className={`block h-full min-w-0.5 ${share > 85 ? "bg-warn" : "bg-soft"}`}
          />
        </span>
      )}
      {formatCount(context)}
      {contextWindow ? ` / ${formatCount(contextWindow)}` : " tokens"}
      {cost !== undefined && ` · ${formatCost(cost)}`}
    </span>
  );
}
