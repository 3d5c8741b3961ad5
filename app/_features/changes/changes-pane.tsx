import { useQuery } from "@tanstack/react-query";
import { ChevronsDownUp, ChevronsUpDown, Columns2, FileDiff, Rows2, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useMedia, useStored } from "@/app/_ui/browser-state.ts";
import { Button, IconButton } from "@/app/_ui/button.tsx";
import { LineCounts } from "@/app/_ui/code.tsx";
import { plural } from "@/app/_ui/format.ts";
import { Callout, Empty, Pending } from "@/app/_ui/states.tsx";
import { type Outputs, useTRPC } from "../connection/trpc.ts";
import { FileChanges } from "./file-changes.tsx";

const FILES_AT_ONCE = 200;
const LEFT_OUT = { too_large: "too large", too_many: "waits for a later checkpoint", unreadable: "unreadable" };

/** The whole session's changes, read again whenever a checkpoint comes. */
export function useChanges(id: string, checkpointSeq: number) {
  const changes = useQuery(useTRPC().sessions.changes.queryOptions({ id }, { enabled: false }));
  const { refetch } = changes;
  useEffect(() => void (checkpointSeq >= 0 && refetch()), [checkpointSeq, refetch]);
  return changes;
}

export function ChangesPane({
  sessionId,
  changes,
  onClose,
}: {
  sessionId: string;
  changes: ReturnType<typeof useChanges>;
  onClose(): void;
}) {
  const [split, setSplit] = useStored("changes.split");
  const hasRoomToSplit = useMedia("(min-width: 640px)");
  const [isFolded, setFolded] = useState(false);
  const [limit, setLimit] = useState(FILES_AT_ONCE);
  const files = changes.data?.files ?? [];
  const total = (key: "added" | "removed") => files.reduce((sum, file) => sum + file[key], 0);
  return (
    <section aria-label="Changes" className="flex h-full flex-col bg-page">
      <header className="flex h-11 shrink-0 items-center gap-2.5 border-b pr-2 pl-4">
        <h2 className="font-semibold">Changes</h2>
        {files.length > 0 && <span className="text-faint">{plural(files.length, "file")}</span>}
        <LineCounts added={total("added")} removed={total("removed")} />
        <div className="ml-auto flex">
          {files.length > 1 && (
            <IconButton
              icon={isFolded ? ChevronsUpDown : ChevronsDownUp}
              label={isFolded ? "Unfold all files" : "Fold all files"}
              onClick={() => setFolded(!isFolded)}
            />
          )}
          {files.length > 0 && hasRoomToSplit && (
            <IconButton
              icon={split ? Rows2 : Columns2}
              label={split ? "Show unified" : "Show side by side"}
              onClick={() => setSplit(split ? "" : "yes")}
            />
          )}
          <IconButton icon={X} label="Hide changes" onClick={onClose} />
        </div>
      </header>
      <div className="flex min-h-0 grow flex-col overflow-y-auto">
        {changes.data && !changes.error ? <Caveats {...changes.data} /> : <Pending query={changes} />}
        {changes.data && files.length === 0 && (
          <Empty icon={FileDiff} title="No changes yet">
            Whatever the agent changes, by a tool or in the terminal, is shown here as a diff.
          </Empty>
        )}
        {files.slice(0, limit).map((file) => (
          <FileChanges
            key={`${isFolded} ${file.path}`}
            sessionId={sessionId}
            file={file}
            split={!!split && hasRoomToSplit}
            startsOpen={!isFolded}
          />
        ))}
        {files.length > limit && (
          <Button className="m-3 self-center" onClick={() => setLimit(limit + FILES_AT_ONCE)}>
            Show more ({plural(files.length - limit, "file")} left)
          </Button>
        )}
      </div>
    </section>
  );
}

function Caveats({ failure, leftOut, leftOutCount }: Outputs["sessions"]["changes"]) {
  if (!failure && leftOutCount === 0) return null;
  return (
    <div className="grid gap-2 border-b p-3">
      {failure && <Callout tone="bad">The last checkpoint failed, so this may be out of date. {failure}</Callout>}
      {leftOutCount > 0 && (
        <Callout>
          <details>
            <summary>Checkpoints leave out {plural(leftOutCount, "file")}.</summary>
            {leftOut.map(({ path, reason }) => (
              <p key={path} className="text-faint text-xs">
                <code className="text-ink">{path}</code> {LEFT_OUT[reason]}
              </p>
            ))}
          </details>
        </Callout>
      )}
    </div>
  );
}
