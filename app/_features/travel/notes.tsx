import { useMutation } from "@tanstack/react-query";
import { History, X } from "lucide-react";
import { use } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { formatList } from "@/app/_ui/format.ts";
import { Callout } from "@/app/_ui/states.tsx";
import type { EventOf } from "@/server/sessions/events.ts";
import type { ItemOf } from "../chat/items.ts";
import { Note } from "../chat/notes.tsx";
import { SessionId } from "../chat/session-id.ts";
import { useTRPC } from "../connection/trpc.ts";
import { useNavigation } from "../sessions/place.ts";
import { useByline, useMay } from "../sharing/access.ts";
import { tellRefused } from "./rewind-dialog.tsx";

/* The conversation's record of rewinds and rejections. The state just before each can be returned to from there. */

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
  if (!canUndo) {
    return (
      <Note icon={History}>
        {text} <ReturnLink seq={event.seq} from="rewind" />
      </Note>
    );
  }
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

export function RejectionNotes({ item: { rejections } }: { item: ItemOf<"rejections"> }) {
  const notes = rejections.map((one) => <RejectionNote key={one.seq} {...one} />);
  if (notes.length === 1) return notes;
  return (
    <details className="text-faint text-xs">
      <summary>{t("{count} rejections", { count: notes.length })}</summary>
      <div className="mt-1.5 grid grid-cols-1 gap-1.5">{notes}</div>
    </details>
  );
}

function RejectionNote({ seq, author, path, count }: ItemOf<"rejections">["rejections"][number]) {
  const by = useByline(author);
  return (
    <Note icon={X}>
      {by && `${by}: `}
      {count === 1 ? t("Rejected changes in {path}.", { path }) : t("Rejected changes in {count} files.", { count })}{" "}
      <ReturnLink seq={seq} from="rejection" />
    </Note>
  );
}

function ReturnLink(point: { seq: number; from: "rewind" | "rejection" }) {
  const { openDialog } = useNavigation();
  if (!useMay().drive) return null;
  return (
    <button
      type="button"
      onClick={() => openDialog({ kind: "rewind", ...point })}
      className="text-accent underline underline-offset-2"
    >
      {t("Return to before this")}
    </button>
  );
}
