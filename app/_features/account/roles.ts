import { t } from "@/app/_i18n/t.ts";

/** A role as it is written inside a sentence. */
export function roleInWords(role: string): string {
  return { admin: t("admin"), member: t("member"), viewer: t("viewer") }[role] ?? role;
}
