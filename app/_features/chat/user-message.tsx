import { useMutation } from "@tanstack/react-query";
import { GitFork, History, Pencil } from "lucide-react";
import { use, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Avatar } from "@/app/_ui/avatar.tsx";
import { useStored } from "@/app/_ui/browser-state.ts";
import { Button, IconButton } from "@/app/_ui/button.tsx";
import { Choice, isPlainEnter, textareaClass } from "@/app/_ui/field.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { Failure } from "@/app/_ui/states.tsx";
import { blobUrl } from "../changes/images.tsx";
import { AttachmentChip } from "../composer/attachments.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { useNavigation } from "../sessions/place.ts";
import { useByline, useMay } from "../sharing/access.ts";
import { OwnEdits, tellRefused, useRewindPreview } from "../travel/rewind-dialog.tsx";
import { onHoverClass, useFork } from "../travel/step-menu.tsx";
import type { ItemOf } from "./items.ts";
import { SessionId } from "./session-id.ts";
import { TypedText } from "./typed-text.tsx";

export function UserMessage({ item }: { item: ItemOf<"user"> }) {
  const id = use(SessionId);
  const { openDialog } = useNavigation();
  const fork = useFork(id);
  const [isEditing, setEditing] = useState(false);
  const { seq, text, attachments, author } = item;
  const [may, by] = [useMay(), useByline(author)];
  if (isEditing) return <Editor item={item} onClose={() => setEditing(false)} />;
  return (
    <div className="group mt-2 -mb-3 grid max-w-[88%] grid-cols-1 justify-items-end gap-1 justify-self-end">
      {by && (
        <span className="flex max-w-full items-center gap-1.5 text-faint text-xs">
          <Avatar id={author} name={by} className="size-4! text-[10px]!" />
          <span className="truncate">{by}</span>
        </span>
      )}
      {attachments.length > 0 && (
        <div className="flex max-w-full flex-wrap justify-end gap-1.5">
          {attachments.map((one) => (
            <AttachmentChip key={one.hash + one.name} {...one} url={blobUrl(id, one.hash, one.name)} />
          ))}
        </div>
      )}
      <p
        ref={scrollable}
        className="wrap-anywhere max-h-96 max-w-full overflow-y-auto whitespace-pre-wrap rounded-xl bg-tint px-3.5 py-2 text-base"
      >
        <TypedText text={text} />
      </p>
      <div className={`-mt-0.5 flex h-6 *:size-6! *:*:size-3.5! ${onHoverClass}`}>
        {may.drive && (
          <>
            <IconButton icon={Pencil} label={t("Edit and resend")} onClick={() => setEditing(true)} />
            <IconButton
              icon={History}
              label={t("Rewind to before this message")}
              onClick={() => openDialog({ kind: "rewind", seq, from: "message" })}
            />
          </>
        )}
        {may.fork && (
          <IconButton icon={GitFork} label={t("Fork from before this message")} onClick={() => fork(seq, text)} />
        )}
      </div>
    </div>
  );
}

function Editor({
  item: { seq, text: original, attachments: attached },
  onClose,
}: {
  item: ItemOf<"user">;
  onClose(): void;
}) {
  const id = use(SessionId);
  const [stored, setStored] = useStored(`resend.${id}.${seq}`);
  const [text, setText] = useState(stored || original);
  const [attachments, setAttachments] = useState(attached);
  const [rewindFiles, setRewindFiles] = useState(true);
  const [wantsOwn, setWantsOwn] = useState(false);
  const ownEdits = rewindFiles && wantsOwn;
  const preview = useRewindPreview(seq, ownEdits).data;
  const close = () => {
    setStored("");
    onClose();
  };
  const resend = useMutation(
    useTRPC().travel.resend.mutationOptions({
      meta: { inline: true },
      onSuccess(outcome) {
        tellRefused(outcome);
        close();
      },
    }),
  );
  const send = () => resend.isPending || resend.mutate({ id, seq, text, attachments, rewindFiles, ownEdits });
  return (
    <div className="my-2 grid grid-cols-1 gap-2 rounded-xl border bg-panel p-2.5">
      <textarea
        aria-label={t("Edited message")}
        // biome-ignore lint/a11y/noAutofocus: the person has just asked to edit it
        autoFocus
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={({ target }) => {
          setText(target.value);
          setStored(target.value);
        }}
        onKeyDown={(event) => {
          if (event.key === "Escape" && !event.nativeEvent.isComposing) close();
          if (!isPlainEnter(event)) return;
          event.preventDefault();
          send();
        }}
        className={`${textareaClass} max-h-[50dvh] text-base`}
      />
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {attachments.map((one) => (
          <AttachmentChip
            key={one.hash + one.name}
            {...one}
            url={blobUrl(id, one.hash, one.name)}
            onRemove={() => setAttachments(attachments.filter((other) => other !== one))}
          />
        ))}
      </div>
      {preview && rewindFiles && (
        <OwnEdits preview={preview} isChosen={wantsOwn} onChange={() => setWantsOwn(!wantsOwn)} />
      )}
      <Failure error={resend.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        <span className="mr-auto text-xs">
          {preview && preview.files.length + preview.own.length > 0 && (
            <Choice
              type="checkbox"
              label={t.plural(preview.files.length, "Rewind {count} file too", "Rewind {count} files too")}
              checked={rewindFiles}
              onChange={() => setRewindFiles(!rewindFiles)}
            />
          )}
        </span>
        <Button small look="quiet" onClick={close}>
          {t("Cancel")}
        </Button>
        <Button small look="primary" busy={resend.isPending} disabled={!text.trim()} onClick={send}>
          {t("Resend")}
        </Button>
      </div>
    </div>
  );
}
