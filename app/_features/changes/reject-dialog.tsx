import { useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Dialog } from "@/app/_ui/dialog.tsx";
import { Choice } from "@/app/_ui/field.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { type Rejected, useReview } from "./review-actions.ts";

const FILES_LISTED = 200;

/** Asked before rejecting whole files that people have edited by hand. */
export function RejectDialog({ files, onClose }: { files: Rejected[]; onClose(): void }) {
  const { actions } = useReview();
  const [takesOwn, setTakesOwn] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const own = files.filter(({ hasOwnEdits }) => hasOwnEdits);
  const reject = async () => {
    setBusy(true);
    await actions?.reject(files, { keepOwnEdits: !takesOwn });
    onClose();
  };
  return (
    <Dialog title={t.plural(files.length, "Reject {count} file", "Reject {count} files")} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4">
        <p className="text-soft">{t("The agent's changes are taken out. These files were also edited by hand:")}</p>
        <ul
          aria-label={t("Edited by hand")}
          ref={scrollable}
          className="max-h-[36dvh] divide-y overflow-y-auto rounded-lg border"
        >
          {own.slice(0, FILES_LISTED).map(({ path }) => (
            <li key={path} className="truncate px-3 py-1.5 font-mono text-xs">
              {path}
            </li>
          ))}
          {own.length > FILES_LISTED && (
            <li className="px-3 py-1.5 text-faint">{t("and {count} more", { count: own.length - FILES_LISTED })}</li>
          )}
        </ul>
        <Choice
          type="checkbox"
          label={t("Take out the edits by hand too")}
          hint={takesOwn ? t("They can be brought back from the conversation.") : t("They stay in the files.")}
          checked={takesOwn}
          onChange={() => setTakesOwn(!takesOwn)}
        />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t("Cancel")}</Button>
          <Button look="primary" busy={isBusy} onClick={reject}>
            {t("Reject")}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
