import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { use, useState } from "react";
import { toast } from "sonner";
import { fromServer } from "@/app/_i18n/from-server.ts";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Code, LineCounts } from "@/app/_ui/code.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { Choice } from "@/app/_ui/field.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { formatList, joinParts } from "@/app/_ui/format.ts";
import { Badge, Callout, Failure, Pending } from "@/app/_ui/states.tsx";
import type { EventOf, FileVersion } from "@/server/sessions/events.ts";
import { Note } from "../chat/notes.tsx";
import { SessionId } from "../chat/session-id.ts";
import { type Outputs, useTRPC } from "../connection/trpc.ts";

const FILES_LISTED = 200;

export function useRewindPreview(seq: number) {
  return useQuery(useTRPC().travel.preview.queryOptions({ id: use(SessionId), seq }, { staleTime: 0, gcTime: 0 }));
}

export function tellRefused({ refused }: { refused: { path: string; reason: string }[] }) {
  if (refused.length === 0) return;
  const description = refused
    .slice(0, 5)
    .map(({ path, reason }) => `${path}: ${reason}.`)
    .join(" ");
  toast.warning(t.plural(refused.length, "Left {count} file untouched.", "Left {count} files untouched."), {
    description,
    duration: 20_000,
    closeButton: true,
  });
}

export function RewindDialog({ seq, isMessage, onClose }: { seq: number; isMessage: boolean; onClose(): void }) {
  const id = use(SessionId);
  const preview = useRewindPreview(seq);
  const [choice, setChoice] = useState({ files: true, conversation: true });
  const rewind = useMutation(
    useTRPC().travel.rewind.mutationOptions({
      meta: { inline: true },
      onSuccess(outcome) {
        tellRefused(outcome);
        onClose();
      },
    }),
  );
  const { data } = preview;
  const spared = joinParts(data?.spared.slice(0, 10).map(({ path }) => path) ?? []);
  const [files, conversation] = [choice.files && !data?.obstacle, choice.conversation];
  return (
    <Dialog
      wide
      title={isMessage ? t("Rewind to before this message") : t("Rewind to after this step")}
      onClose={onClose}
    >
      {!data ? (
        <Pending query={preview} />
      ) : (
        <div className="grid grid-cols-1 gap-4">
          <Choice
            type="checkbox"
            label={t("The conversation")}
            hint={t("The agent forgets what came after. You can still read it, and return to it.")}
            checked={conversation}
            onChange={() => setChoice({ ...choice, conversation: !conversation })}
          />
          <Choice
            type="checkbox"
            label={t("The files")}
            hint={
              (data.obstacle && fromServer(data.obstacle)) ??
              (data.files.length > 0
                ? t.plural(
                    data.files.length,
                    "{count} file would go back, with any edits of your own. What git ignores stays.",
                    "{count} files would go back, with any edits of your own. What git ignores stays.",
                  )
                : t("They are already as they were then."))
            }
            checked={files}
            disabled={!!data.obstacle}
            onChange={() => setChoice({ ...choice, files: !files })}
          />
          {files && data.files.length > 0 && (
            <ul
              aria-label={t("Files that would change")}
              ref={scrollable}
              className="max-h-[44dvh] divide-y overflow-y-auto rounded-lg border"
            >
              {data.files.slice(0, FILES_LISTED).map((file) => (
                <Change key={file.path} file={file} />
              ))}
              {data.files.length > FILES_LISTED && (
                <li className="px-3 py-2 text-faint">
                  {t("and {count} more", { count: data.files.length - FILES_LISTED })}
                </li>
              )}
            </ul>
          )}
          {files && data.spared.length > 0 && (
            <Callout>
              {t("These stay, since checkpoints had only left them out: {paths}.", {
                paths: data.spared.length > 10 ? t("{items} and more", { items: spared }) : spared,
              })}
            </Callout>
          )}
          <Failure error={rewind.error} />
          <div className="flex items-center justify-end gap-2">
            <span className="mr-auto text-faint text-xs">{t("A rewind can be undone.")}</span>
            <Button onClick={onClose}>{t("Cancel")}</Button>
            <Button
              look="primary"
              busy={rewind.isPending}
              disabled={!files && !conversation}
              onClick={() => rewind.mutate({ id, seq, files, conversation })}
            >
              {t("Rewind")}
            </Button>
          </div>
        </div>
      )}
    </Dialog>
  );
}

function Change({ file }: { file: Outputs["travel"]["preview"]["files"][number] }) {
  const { path, before, after } = file;
  const [isOpen, setOpen] = useState(false);
  const hasLines = file.added + file.removed > 0 && [before, after].every((side) => !side || side.lines !== undefined);
  const [old, now] = [useText(isOpen ? before : null), useText(isOpen ? after : null)];
  const [oldText, newText] = [before ? old.data : null, after ? now.data : null];
  return (
    <li>
      <button
        type="button"
        disabled={!hasLines}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex h-8 w-full items-center gap-2 px-3 text-left enabled:hover:bg-tint"
      >
        <span className="truncate font-mono text-xs">{path}</span>
        {(!before || !after) && <Badge>{after ? t("Comes back") : t("Is removed")}</Badge>}
        <span className="grow" />
        <LineCounts {...file} />
      </button>
      {isOpen &&
        (oldText === undefined || newText === undefined ? (
          <Pending query={old.error ? old : now} />
        ) : (
          <Code kind="diff" path={path} before={oldText} after={newText} />
        ))}
    </li>
  );
}

function useText(version: FileVersion | null) {
  const id = use(SessionId);
  return useQuery(
    useTRPC().sessions.text.queryOptions(version ? { id, hash: version.hash } : skipToken, { staleTime: "static" }),
  );
}

export function RewindNote({ event, canUndo }: { event: EventOf<"session.rewound">; canUndo: boolean }) {
  const id = use(SessionId);
  const undo = useMutation(useTRPC().travel.undo.mutationOptions({ onSuccess: tellRefused }));
  const parts = [
    event.conversation && t("the conversation"),
    event.changes.length > 0 && t.plural(event.changes.length, "{count} file", "{count} files"),
  ];
  const text = event.undoes
    ? t("The latest rewind was undone.")
    : t("Rewound {parts}.", { parts: formatList(parts) || t("the files, which were already as then") });
  if (!canUndo) return <Note icon={History}>{text}</Note>;
  const action = (
    <Button small busy={undo.isPending} onClick={() => undo.mutate({ id, seq: event.seq })}>
      {t("Undo the rewind")}
    </Button>
  );
  return (
    <Callout icon={History} action={action}>
      {text}
    </Callout>
  );
}
