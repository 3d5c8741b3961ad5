import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleSlash, ShieldX } from "lucide-react";
import { fromServer } from "@/app/_i18n/from-server.ts";
import { t } from "@/app/_i18n/t.ts";
import { Button, Spinner } from "@/app/_ui/button.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { formatMoment } from "@/app/_ui/format.ts";
import { Callout } from "@/app/_ui/states.tsx";
import { Markdown } from "../chat/markdown.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { type Run, useRenewal } from "./queries.ts";

export function RunMark({ status }: Pick<Run, "status">) {
  if (status === "claimed" || status === "running") return <Spinner className="text-accent" />;
  if (status === "failed") return <CircleAlert className="text-bad" />;
  if (status === "skipped") return <CircleSlash className="text-faint" />;
  return <CircleCheck className={status === "silent" ? "text-faint" : "text-good"} />;
}

/** What a run said, what it was refused, and what became of its delivery. */
export function RunResult({ run: { status, answer, failure, denials, delivery } }: { run: Run }) {
  const retry = useMutation(useTRPC().schedules.retryDelivery.mutationOptions({ meta: useRenewal() }));
  const reason = fromServer(delivery?.failure ?? "");
  return (
    <>
      {failure && <p className="wrap-anywhere text-bad">{fromServer(failure)}</p>}
      {answer && status !== "silent" && (
        <div ref={scrollable} className="max-h-60 overflow-y-auto">
          <Markdown text={answer} />
        </div>
      )}
      {[...new Map(denials.map((denial) => [denial.action, denial])).values()].map(({ action, reason }) => (
        <p key={action} className="flex gap-2 text-soft text-xs">
          <ShieldX role="img" aria-label={t("Denied")} className="size-3.5! mt-px text-warn" />
          <span className="wrap-anywhere min-w-0">
            <code className="block text-ink">{action}</code>{" "}
            {reason
              .split(/(?<=\.) /)
              .map(fromServer)
              .join(" ")}
          </span>
        </p>
      ))}
      {delivery?.status === "pending" && (
        <p className="wrap-anywhere text-soft text-xs">
          {reason
            ? t("Not delivered yet. {reason} Next try: {time}", { reason, time: formatMoment(delivery.nextAt) })
            : t("Delivering the result")}
        </p>
      )}
      {delivery?.status === "failed" && (
        <Callout
          tone="bad"
          action={
            <Button small busy={retry.isPending} onClick={() => retry.mutate({ id: delivery.id })}>
              {t("Try again")}
            </Button>
          }
        >
          {t("The result was not delivered. {reason}", { reason })}
        </Callout>
      )}
    </>
  );
}
