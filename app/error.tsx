"use client";
import { t } from "./_i18n/t.ts";
import { Standalone } from "./_ui/layout.tsx";
import { Failure } from "./_ui/states.tsx";

export default function PageError({ error }: { error: Error }) {
  return (
    <Standalone
      title={t("This page could not be drawn")}
      lead={t("Sessions keep running on the server, and drafts are kept.")}
    >
      <Failure error={{ message: error.message }} onRetry={() => location.reload()} />
    </Standalone>
  );
}
