import { fromServer } from "@/app/_i18n/from-server.ts";
import { t } from "@/app/_i18n/t.ts";
import { useNow } from "@/app/_ui/browser-state.ts";
import { Spinner } from "@/app/_ui/button.tsx";
import { useMay } from "../sharing/access.ts";
import type { Item } from "./items.ts";
import type { Live } from "./use-session-feed.ts";

/** What a running turn is doing right now, in words. */
export function Activity({ items, live, startedAt }: { items: Item[]; live: Live; startedAt: string }) {
  const seconds = Math.max(0, Math.floor((useNow() - Date.parse(startedAt)) / 1000));
  const may = useMay();
  const recent = items.slice(items.findLastIndex(({ kind }) => kind === "end") + 1);
  const needsPerson = recent.some(
    (item) =>
      ((item.kind === "question" || item.kind === "approval" || item.kind === "variables") && item.isOpen) ||
      ((item.kind === "host" || item.kind === "push") && !item.answer),
  );
  const isCalling = recent.some((item) => item.kind === "call" && !item.result);
  const [stage, detail] = live.stage?.split("\n") ?? [];
  const replying = live.compacting
    ? t("Compacting the conversation")
    : live.calling
      ? t("Preparing {calling}", { calling: live.calling })
      : live.text
        ? t("Writing")
        : live.reasoning
          ? t("Thinking")
          : t("Waiting for the model");
  return (
    <div className="text-faint">
      <p className="flex items-center gap-2">
        <Spinner className="mx-px text-accent" />
        <span role="status" className="truncate">
          {(stage && fromServer(stage)) ??
            (needsPerson
              ? may.drive
                ? t("Waiting for you")
                : t("Waiting for an answer")
              : isCalling
                ? t("Working")
                : replying)}
        </span>
        {seconds > 1 && (
          <span className="shrink-0 text-xs tabular-nums">
            {seconds < 60
              ? t("{seconds} s", { seconds })
              : t("{minutes} min {seconds} s", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 })}
          </span>
        )}
      </p>
      {detail && <p className="mt-1 truncate pl-6 font-mono text-xs">{detail}</p>}
    </div>
  );
}
