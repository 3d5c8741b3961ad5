"use client";
import Link from "next/link";
import { t } from "./_i18n/t.ts";
import { Standalone } from "./_ui/layout.tsx";

export default function NotFound() {
  return (
    <Standalone title={t("There is no such page")}>
      <Link href="/" className="text-center text-accent underline underline-offset-2">
        {t("Back to your sessions")}
      </Link>
    </Standalone>
  );
}
