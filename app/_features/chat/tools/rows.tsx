import clsx from "clsx";
import { Brain, ChevronRight, type LucideIcon } from "lucide-react";
import { memo, type ReactNode, use, useEffect, useMemo, useRef, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Spinner } from "@/app/_ui/button.tsx";
import { LineCounts } from "@/app/_ui/code.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { formatDuration } from "@/app/_ui/format.ts";
import { isFocused } from "../../search/focus.ts";
import { StepMenu } from "../../travel/step-menu.tsx";
import { isScreenshot, webStatus } from "../../web/looks.ts";
import type { CallItem } from "../items.ts";
import { FocusedStep } from "../session-id.ts";
import { describeCall, statusInWords } from "./describe.ts";
import { FoundText, foundIn } from "./found-text.tsx";
import { CallView } from "./views.tsx";

type RowProps = {
  icon: LucideIcon;
  verb: string;
  target?: string;
  aside?: ReactNode;
  isOpen: boolean;
  onToggle(): void;
};

export function Row({ icon: Icon, verb, target, aside, isOpen, onToggle }: RowProps) {
  return (
    <button
      type="button"
      aria-expanded={isOpen}
      onClick={onToggle}
      className="group -mx-1.5 flex h-7 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-soft hover:bg-tint"
    >
      <Icon className="text-faint" />
      <span className={target ? "shrink-0" : "truncate"}>{verb}</span>
      {target && <span className="truncate font-mono text-ink text-xs">{target}</span>}
      <ChevronRight
        className={clsx(
          "size-3! text-faint transition-transform",
          isOpen ? "rotate-90" : "opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100",
        )}
      />
      <span className="ml-auto flex shrink-0 items-center gap-2.5 text-faint text-xs tabular-nums">{aside}</span>
    </button>
  );
}

export const Call = memo(function CallRow({ call, output }: { call: CallItem; output?: string }): ReactNode {
  const [choice, setChoice] = useState<boolean>();
  const step = use(FocusedStep);
  const focus = isFocused(step, call.seq, call.key) ? step : undefined;
  const found = useMemo(() => focus?.hit && foundIn(call, focus.hit), [call, focus]);
  const isMarked = !!found;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!focus) return;
    setChoice(true);
    if (focus.hit ? !isMarked : call.endsStep) element.current?.scrollIntoView({ block: "center" });
  }, [focus, isMarked, call.endsStep]);
  // A command opens while it prints, and the plan and images are worth seeing unasked.
  const isOpen =
    choice ??
    (!!output || ["todos", "pictures"].includes(call.result?.view?.kind ?? "") || isScreenshot(call.result?.view));
  const { icon, verb, target } = describeCall(call);
  return (
    <div ref={element} aria-current={focus && "step"} className="-mx-1.5 rounded-md px-1.5 aria-[current]:bg-accent/8">
      <div className="group grid grid-cols-[minmax(0,1fr)_1.5rem] items-center gap-2 -mr-1.5">
        <Row
          icon={icon}
          verb={verb}
          target={target}
          aside={<Status call={call} />}
          isOpen={isOpen}
          onToggle={() => setChoice(!isOpen)}
        />
        {call.endsStep && call.result && <StepMenu seq={call.seq} />}
      </div>
      {isOpen && (
        <div className="mt-1 mb-2 divide-y overflow-hidden rounded-lg border empty:hidden sm:ml-6">
          {found ? (
            <FoundText {...found}>
              <CallView call={call} output={output} />
            </FoundText>
          ) : (
            <CallView call={call} output={output} />
          )}
        </div>
      )}
      {isOpen && call.nested && (
        <div className="mb-2 border-l pl-3 sm:ml-6">
          {call.nested.map((one) => (
            <Call key={one.key} call={one} />
          ))}
        </div>
      )}
    </div>
  );
});

const andMore = (items: string, hasMore: boolean) => (hasMore ? t("{items} and more", { items }) : items);

function Status({ call: { startedAt, result } }: { call: CallItem }) {
  if (!result) return startedAt ? <Spinner /> : t("waiting");
  if (result.isRefused) return t("not allowed");
  const { ok, view, ms } = result;
  const ending =
    view?.kind === "command" &&
    {
      exited: t("exit {exitCode}", { exitCode: String(view.exitCode) }),
      timeout: t("timed out"),
      cancelled: t("stopped"),
    }[view.ending];
  return (
    <>
      {!ok && <span className="font-medium text-bad">{ending || (startedAt ? t("failed") : t("not run"))}</span>}
      {view?.kind === "proposal" &&
        { pending: t("proposed"), held: t("held back"), accepted: t("saved"), withdrawn: t("unchanged") }[view.status]}
      {view?.kind === "script" && view.calls > 0 && t.plural(view.calls, "{count} call", "{count} calls")}
      {view?.kind === "edit" && <LineCounts {...view} />}
      {webStatus(view)}
      {view?.kind === "hits" &&
        andMore(t.plural(view.lines.filter(({ hit }) => hit).length, "{count} hit", "{count} hits"), view.more)}
      {view?.kind === "paths" && andMore(t.plural(view.paths.length, "{count} file", "{count} files"), view.more)}
      {view?.kind === "file" &&
        (view.lastLine - view.firstLine + 1 < view.totalLines
          ? t("lines {firstLine}–{lastLine}", { firstLine: view.firstLine, lastLine: view.lastLine })
          : t.plural(view.totalLines, "{count} line", "{count} lines"))}
      {view?.kind === "jobs" &&
        view.jobs.length === 1 &&
        view.jobs.map(({ id, status }) => `${id} ${statusInWords(status)}`)}
      {startedAt && <span className="min-w-11 text-right max-sm:hidden">{formatDuration(ms)}</span>}
    </>
  );
}

export function Thought({ text, isLive }: { text: string; isLive?: boolean }) {
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? !!isLive;
  return (
    <div>
      <Row icon={Brain} verb={t("Reasoning")} isOpen={isOpen} onToggle={() => setChoice(!isOpen)} />
      {isOpen && (
        <div ref={scrollable} className="mt-1 mb-2 ml-2 flex max-h-64 flex-col-reverse overflow-y-auto border-l pl-4">
          <p className="wrap-anywhere whitespace-pre-wrap text-soft">{text.trim()}</p>
        </div>
      )}
    </div>
  );
}
