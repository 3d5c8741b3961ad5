"use client";
import { useMutation } from "@tanstack/react-query";
import { CircleCheck, ClipboardCheck, Inbox, MessageCircleQuestionMark, MessageSquareDiff, X } from "lucide-react";
import Link from "next/link";
import { t } from "@/app/_i18n/t.ts";
import { IconButton } from "@/app/_ui/button.tsx";
import { formatAge } from "@/app/_ui/format.ts";
import { Rows } from "@/app/_ui/rows.tsx";
import { Empty, Failure, Pending } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { PendingChanges, usePendingMemory } from "../memory/pending.tsx";
import { ExpiryWarnings, useExpiryWarnings } from "../operations/expiry-warnings.tsx";
import { InboxResults } from "../schedules/inbox-results.tsx";
import { useScheduleInbox } from "../schedules/queries.ts";
import { TopBar } from "../shell/shell.tsx";
import { Proposals } from "../skills/proposals.tsx";
import { useProposals } from "../skills/queries.ts";
import { CapBlocks, useCapBlocks } from "../spend/cap-blocks.tsx";
import { headlineOf, keyOf, useInbox } from "./inbox.ts";

const MARKS = {
  waiting: <MessageCircleQuestionMark className="text-warn" />,
  review: <ClipboardCheck className="text-accent" />,
  approved: <CircleCheck className="text-good" />,
  changes_requested: <MessageSquareDiff className="text-warn" />,
};

export function InboxPage() {
  const trpc = useTRPC();
  const inbox = useInbox();
  const proposed = usePendingMemory().data ?? [];
  const skills = useProposals();
  const results = useScheduleInbox();
  const warnings = useExpiryWarnings();
  const { blocks } = useCapBlocks();
  const dismiss = useMutation(
    trpc.sharing.dismiss.mutationOptions({ meta: { refreshes: [trpc.sharing.inbox.queryFilter()] } }),
  );
  return (
    <>
      <title>{t("Inbox · Stoa")}</title>
      <TopBar>
        <h1 className="font-semibold">{t("Inbox")}</h1>
      </TopBar>
      {!inbox.data ? (
        <Pending query={inbox} />
      ) : inbox.data.length + proposed.length + skills.all.length === 0 &&
        !skills.query.error &&
        blocks?.length === 0 &&
        warnings.data?.length === 0 &&
        results.data?.length === 0 ? (
        <Empty icon={Inbox} title={t("Nothing waits for you")}>
          {t("Reviews that teammates ask for, their verdicts on yours, and an agent's questions show here.")}
        </Empty>
      ) : (
        <div className="min-h-0 grow overflow-y-auto">
          <div className="mx-auto grid max-w-2xl grid-cols-1 gap-4 px-4 py-8">
            <CapBlocks />
            <Rows label={t("Inbox")}>
              {inbox.data.map((item) => (
                <li key={keyOf(item)} className="flex items-start hover:bg-tint">
                  <Link
                    href={`/sessions/${item.session.id}`}
                    prefetch={false}
                    className="flex min-w-0 grow gap-3 px-3 py-2.5"
                  >
                    <span className="mt-0.5">{MARKS[item.kind === "reviewed" ? item.verdict : item.kind]}</span>
                    <span className="min-w-0 grow">
                      <span className="block truncate font-medium">{headlineOf(item)}</span>
                      <span className="block truncate text-faint text-xs">
                        {item.session.title} · {item.session.project.name}
                      </span>
                      {"note" in item && item.note && (
                        <span className="wrap-anywhere mt-1 line-clamp-3 text-soft">{item.note}</span>
                      )}
                    </span>
                    <span className="shrink-0 text-faint text-xs leading-5">{formatAge(item.at)}</span>
                  </Link>
                  {item.kind === "reviewed" && (
                    <IconButton
                      icon={X}
                      label={t("Dismiss")}
                      onClick={() => dismiss.mutate({ requestId: item.requestId })}
                      className="mt-1.5 mr-1.5 -ml-1.5"
                    />
                  )}
                </li>
              ))}
            </Rows>
            <ExpiryWarnings />
            <PendingChanges changes={proposed} />
            <Failure error={skills.query.error} onRetry={() => skills.query.refetch()} />
            <Proposals proposals={skills.all} />
            <InboxResults />
          </div>
        </div>
      )}
    </>
  );
}
