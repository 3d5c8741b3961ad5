import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { memo, useCallback, useState } from "react";
import { Button } from "@/app/_ui/button.tsx";
import { Code, LineCounts } from "@/app/_ui/code.tsx";
import { formatBytes } from "@/app/_ui/format.ts";
import { Badge, Pending } from "@/app/_ui/states.tsx";
import type { ChangedFile } from "@/server/sessions/changes/diffs.ts";
import type { FileVersion } from "@/server/sessions/events.ts";
import { useTRPC } from "../connection/trpc.ts";

/** Larger diffs are drawn only when asked for, since highlighting them holds up the page. */
const EAGER_LINES = 1000;
const EAGER_BYTES = 200_000;
const MODES = { "100644": "a plain file", "100755": "executable", "120000": "a link" };

type Props = { sessionId: string; file: ChangedFile; split: boolean; startsOpen: boolean };

export const FileChanges = memo(function FileChanges(props: Props) {
  const { path, before, after, renamedFrom } = props.file;
  const [isOpen, setOpen] = useState(props.startsOpen);
  const nameAt = path.lastIndexOf("/") + 1;
  const status = renamedFrom ? "Moved" : !before ? "New" : !after ? "Deleted" : undefined;
  return (
    <article aria-label={path} className="shrink-0 border-b">
      <button
        type="button"
        aria-expanded={isOpen}
        title={path}
        onClick={() => setOpen(!isOpen)}
        className={clsx(
          "sticky top-0 z-10 flex h-9 w-full items-center gap-2 bg-panel pr-4 pl-2.5 text-left",
          isOpen && "border-b",
        )}
      >
        <ChevronRight className={clsx("size-3.5! text-faint transition-transform", isOpen && "rotate-90")} />
        <span className="flex min-w-0">
          <span dir="rtl" className="truncate text-faint">
            <bdi dir="ltr">{path.slice(0, nameAt)}</bdi>
          </span>
          <span className="max-w-full shrink-0 truncate font-medium">{path.slice(nameAt)}</span>
        </span>
        {status && <Badge>{status}</Badge>}
        <span className="grow" />
        <LineCounts {...props.file} />
      </button>
      {isOpen && <Body {...props} />}
    </article>
  );
});

function Body(props: Props) {
  const { before, after, renamedFrom, added, removed } = props.file;
  const [isAskedFor, setAskedFor] = useState(false);
  const sides = [before, after].filter((side) => side !== null);
  const isBinary = sides.some(({ lines }) => lines === undefined);
  const hasLines = !isBinary && added + removed > 0;
  const isLarge = added + removed > EAGER_LINES || sides.some(({ size }) => size > EAGER_BYTES);
  const notes = [
    renamedFrom && `Moved from ${renamedFrom}.`,
    after && after.mode !== (before?.mode ?? "100644") && `It is now ${MODES[after.mode]}.`,
    isBinary && `A binary file of ${sides.map(({ size }) => formatBytes(size)).join(", now ")}.`,
    !isBinary &&
      !hasLines &&
      before?.hash !== after?.hash &&
      (sides.length === 1 ? "An empty file." : "Only its encoding changed."),
  ].filter(Boolean);
  return (
    <>
      {notes.length > 0 && <p className="wrap-anywhere px-4 py-2.5 text-faint">{notes.join(" ")}</p>}
      {hasLines &&
        (isLarge && !isAskedFor ? (
          <Button small className="m-3" onClick={() => setAskedFor(true)}>
            Show this large diff
          </Button>
        ) : (
          <Lines {...props} />
        ))}
    </>
  );
}

/** Both sides are fetched when the file comes near the screen. */
function Lines({ sessionId, file: { path, before, after, added, removed }, split }: Props) {
  const [isNear, setNear] = useState(false);
  const watch = useCallback((element: HTMLElement | null) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setNear(true),
    );
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const old = useText(sessionId, isNear ? before : null);
  const now = useText(sessionId, isNear ? after : null);
  const [oldText, newText] = [before ? old.data : null, after ? now.data : null];

  if (oldText !== undefined && newText !== undefined) {
    const [oldEnding, newEnding] = [oldText, newText].map((text) => text && (text.includes("\r\n") ? "CRLF" : "LF"));
    return (
      <>
        {oldEnding && newEnding && oldEnding !== newEnding && (
          <p className="px-4 py-2.5 text-faint">
            Line endings changed from {oldEnding} to {newEnding}.
          </p>
        )}
        <Code kind="diff" path={path} before={oldText} after={newText} split={split} />
      </>
    );
  }
  return (
    <div ref={watch} style={{ minHeight: (added + removed) * 20 }}>
      <Pending query={old.error ? old : now} />
    </div>
  );
}

function useText(id: string, version: FileVersion | null) {
  const input = version ? { id, hash: version.hash } : skipToken;
  return useQuery(
    useTRPC().sessions.text.queryOptions(input, { staleTime: "static", placeholderData: keepPreviousData }),
  );
}
