"use client";
import { t } from "@/app/_i18n/t.ts";
import { Section } from "@/app/_ui/layout.tsx";
import { DiskLimitsForm } from "./disk-limits-form.tsx";
import { DiskUse } from "./disk-use.tsx";
import { RetentionForm } from "./retention-form.tsx";
import { RunningSandboxes } from "./running-sandboxes.tsx";

export function OperationsPage() {
  return (
    <>
      <Section
        title={t("Running sandboxes")}
        lead={t("You see a session's title, and a private project's name, only if it is shared with you.")}
      >
        <RunningSandboxes />
      </Section>
      <Section
        title={t("Retention")}
        lead={t(
          "An idle workspace's files are removed, and rebuilt from the session's log when it is next used. Ignored files and local commits are lost. If it has unshipped changes, its owner is warned first and has 7 more days.",
        )}
      >
        <RetentionForm />
      </Section>
      <Section
        title={t("Disk limits")}
        lead={t("Programs that write past a limit are ended, and their session says why. Nothing is deleted.")}
      >
        <DiskLimitsForm />
      </Section>
      <Section title={t("Disk use")} lead={t("A workspace is measured as its sandbox goes to sleep.")}>
        <DiskUse />
      </Section>
    </>
  );
}
