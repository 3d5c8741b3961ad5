import { ScrollText } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Callout } from "@/app/_ui/states.tsx";
import { Activity } from "./activity.tsx";
import { Markdown } from "./markdown.tsx";
import { Note, Retry, TurnEnd } from "./notes.tsx";
import { HostRequest, Question } from "./requests.tsx";
import { Run, type RunItem } from "./tools/run.tsx";
import type { Item, Transcript } from "./transcript.ts";
import type { Live } from "./use-session-feed.ts";

/** A long session opens at its end, and draws what came before on request. */
const BLOCKS_AT_ONCE = 150;

type Block = Exclude<Item, RunItem> | { kind: "run"; key: string; items: RunItem[] };
type Send = (text: string) => Promise<void>;

/** Calls and thoughts with no prose between them form one run. */
function intoBlocks(items: Item[]): Block[] {
  const blocks: Block[] = [];
  for (const item of items) {
    const last = blocks.at(-1);
    if (item.kind !== "call" && item.kind !== "thought") blocks.push(item);
    else if (last?.kind === "run") last.items.push(item);
    else blocks.push({ kind: "run", key: `run-${item.key}`, items: [item] });
  }
  return blocks;
}

export function Conversation({ transcript, live, onSend }: { transcript: Transcript; live: Live; onSend: Send }) {
  const { items, turn, model } = transcript;
  const blocks = useMemo(() => intoBlocks(items), [items]);
  const [first, setFirst] = useState(() => Math.max(0, blocks.length - BLOCKS_AT_ONCE));
  return (
    <div role="log" aria-label="Conversation" aria-live="off" className="grid grid-cols-1 gap-3">
      {model?.scripted && (
        <Callout icon={ScrollText}>
          <b className="font-semibold">This is a scripted demo, not a language model.</b> Its words and its choice of
          calls are fixed. The tools, the sandbox and the diff are real.
        </Callout>
      )}
      {first > 0 && (
        <Button small className="justify-self-center" onClick={() => setFirst(Math.max(0, first - BLOCKS_AT_ONCE))}>
          Show earlier
        </Button>
      )}
      {blocks
        .slice(first)
        .map((block) =>
          block.kind === "run" ? (
            <Run
              key={block.key}
              items={block.items}
              live={block.items.some((item) => item.kind === "call" && !item.result) ? live : undefined}
              isLatest={block === blocks.at(-1) && !!turn}
            />
          ) : (
            <Entry
              key={block.key}
              item={block}
              isLast={
                block === blocks.at(-1) ||
                (block.kind === "end" && !turn && block === blocks.findLast(({ kind }) => kind === "end"))
              }
              onSend={onSend}
            />
          ),
        )}
      {turn && <Activity items={items} live={live} startedAt={turn.startedAt} />}
    </div>
  );
}

const Entry = memo(function Entry({
  item,
  isLast,
  onSend,
}: {
  item: Exclude<Item, RunItem>;
  isLast: boolean;
  onSend: Send;
}) {
  switch (item.kind) {
    case "user":
      return (
        <p className="wrap-anywhere my-2 max-h-96 max-w-[88%] justify-self-end overflow-y-auto whitespace-pre-wrap rounded-xl bg-tint px-3.5 py-2 text-base">
          {item.text}
        </p>
      );
    case "prose":
      return <Markdown text={item.text} />;
    case "question":
      return <Question {...item} key={item.key} />;
    case "host":
      return <HostRequest host={item.host} answer={item.answer} />;
    case "note":
      return <Note>{item.text}</Note>;
    case "told":
      return <Note>The agent was told: {item.text}</Note>;
    case "retry":
      return isLast ? (
        <Retry text={item.text} until={item.until} />
      ) : (
        <Note>{item.text.replace(/\.?$/, ".")} The request was sent again.</Note>
      );
    case "end":
      return <TurnEnd item={item} onSend={isLast ? onSend : undefined} />;
  }
});
