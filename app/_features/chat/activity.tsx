import { useNow } from "@/app/_ui/browser-state.ts";
import { Spinner } from "@/app/_ui/button.tsx";
import { useMay } from "../sharing/access.ts";
import type { Item } from "./items.ts";
import { Markdown } from "./markdown.tsx";
import { Thought } from "./tools/rows.tsx";
import type { Live } from "./use-session-feed.ts";

/** What a running turn is doing right now: the reply as it is written, and its stage in words. */
export function Activity({ items, live, startedAt }: { items: Item[]; live: Live; startedAt: string }) {
  const seconds = Math.max(0, Math.floor((useNow() - Date.parse(startedAt)) / 1000));
  const may = useMay();
  const recent = items.slice(items.findLastIndex(({ kind }) => kind === "end") + 1);
  const needsPerson = recent.some(
    (item) =>
      ((item.kind === "question" || item.kind === "approval") && item.isOpen) ||
      ((item.kind === "host" || item.kind === "push") && !item.answer),
  );
  const isCalling = recent.some((item) => item.kind === "call" && !item.result);
  const [stage, detail] = live.stage?.split("\n") ?? [];
  const replying = live.calling
    ? `Preparing ${live.calling}`
    : live.text
      ? "Writing"
      : live.reasoning
        ? "Thinking"
        : "Waiting for the model";
  return (
    <>
      {live.reasoning && <Thought text={live.reasoning} isLive={!live.text && !live.calling} />}
      {live.text && <Markdown text={live.text} isStreaming />}
      <div className="text-faint">
        <p className="flex items-center gap-2">
          <Spinner className="mx-px text-accent" />
          <span role="status" className="truncate">
            {stage ??
              (needsPerson
                ? may.drive
                  ? "Waiting for you"
                  : "Waiting for an answer"
                : isCalling
                  ? "Working"
                  : replying)}
          </span>
          {seconds > 1 && (
            <span className="shrink-0 text-xs tabular-nums">
              {seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`}
            </span>
          )}
        </p>
        {detail && <p className="mt-1 truncate pl-6 font-mono text-xs">{detail}</p>}
      </div>
    </>
  );
}
