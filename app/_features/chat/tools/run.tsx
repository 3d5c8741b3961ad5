import { Layers } from "lucide-react";
import { memo, use, useEffect, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { joinParts } from "@/app/_ui/format.ts";

import { isFocused } from "../../search/focus.ts";
import { isScreenshot } from "../../web/looks.ts";
import type { CallItem, Item } from "../items.ts";
import { FocusedStep } from "../session-id.ts";
import type { Live } from "../use-session-feed.ts";
import { COUNTED, describeCall, type Noun } from "./describe.ts";
import { Call, Row, Thought } from "./rows.tsx";

export type RunItem = Extract<Item, { kind: "call" | "thought" }>;

/** A longer run folds. While it is under way, its end stays in view. */
const SHOWN = 4;

type Props = { items: RunItem[]; live?: Live; isLatest: boolean };

export const Run = memo(
  function Run({ items, live, isLatest }: Props) {
    const [isOpen, setOpen] = useState(false);
    const step = use(FocusedStep);
    const focus = items.some(({ seq, key }) => isFocused(step, seq, key)) ? step : undefined;
    useEffect(() => focus && setOpen(true), [focus]);
    const unfinished = items.findIndex((item) => item.kind === "call" && !item.result);
    const kept =
      isLatest || unfinished >= 0
        ? Math.min(items.length - SHOWN + 1, unfinished < 0 ? items.length : unfinished)
        : items.length;
    const folded = items.length > SHOWN && kept > 1 ? kept : 0;
    const calls = items.slice(0, folded).filter((item) => item.kind === "call");
    const failures = calls.filter(({ result }) => !result?.ok).length;
    return (
      <div className="-my-0.5">
        {folded > 0 && (
          <Row
            icon={Layers}
            verb={summarise(calls)}
            aside={failures > 0 && <span className="text-bad">{t("{count} failed", { count: failures })}</span>}
            isOpen={isOpen}
            onToggle={() => setOpen(!isOpen)}
          />
        )}
        {items
          .filter((item, at) => isOpen || at >= folded || (item.kind === "call" && isScreenshot(item.result?.view)))
          .map((item) =>
            item.kind === "call" ? (
              <Call key={item.key} call={item} output={live?.[`output:${item.key}`]} />
            ) : (
              <Thought key={item.key} text={item.text} />
            ),
          )}
      </div>
    );
  },
  (a, b) =>
    a.live === b.live &&
    a.isLatest === b.isLatest &&
    a.items.length === b.items.length &&
    a.items.every((item, i) => item === b.items[i]),
);

function summarise(calls: CallItem[]) {
  const counts = new Map<Noun, number>();
  for (const { noun } of calls.map(describeCall)) counts.set(noun, (counts.get(noun) ?? 0) + 1);
  return joinParts([...counts].map(([noun, count]) => COUNTED[noun](count))) || t("Thoughts");
}
