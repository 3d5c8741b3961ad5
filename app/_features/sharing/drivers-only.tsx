import clsx from "clsx";
import { EyeOff } from "lucide-react";
import { t } from "@/app/_i18n/t.ts";

/** Stands where the content of an ignored file would, for someone who cannot drive. */
export function DriversOnly({ className }: { className: string }) {
  return (
    <p className={clsx("flex items-center gap-2 text-soft", className)}>
      <EyeOff className="size-3.5! shrink-0 text-faint" />
      {t("Only people who can drive see this file's content.")}
    </p>
  );
}
