import { t } from "../_i18n/t.ts";
import { Button } from "./button.tsx";

type Props = { verb?: string; busy: boolean; onCancel(): void };

/** The last row of a form in a dialog. */
export function FormButtons({ verb = t("Save"), busy, onCancel }: Props) {
  return (
    <div className="flex justify-end gap-2">
      <Button onClick={onCancel}>{t("Cancel")}</Button>
      <Button type="submit" look="primary" busy={busy}>
        {verb}
      </Button>
    </div>
  );
}
