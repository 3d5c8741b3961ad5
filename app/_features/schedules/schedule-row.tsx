import { useMutation } from "@tanstack/react-query";
import { ChevronRight, Ellipsis, KeyRound, Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { changeUrl } from "@/app/_ui/address-bar.ts";
import { IconButton } from "@/app/_ui/button.tsx";
import { ConfirmDelete } from "@/app/_ui/dialog.tsx";
import { scrollable } from "@/app/_ui/focus.ts";
import { Menu, MenuItem } from "@/app/_ui/menu.tsx";
import { Badge } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { History } from "./history.tsx";
import { type ListedSchedule, useRenewal } from "./queries.ts";
import { type NewSecrets, TriggerAddress } from "./secrets-dialog.tsx";
import { statuses, timingInWords } from "./words.ts";

type Props = { schedule: ListedSchedule; onEdit(): void; onSecrets(secrets: NewSecrets): void };

export function ScheduleRow({ schedule, onEdit, onSecrets }: Props) {
  const { id, name, prompt, when, delivery, isPaused, lastStatus, undelivered } = schedule;
  const [{ schedules }, meta] = [useTRPC(), useRenewal()];
  const isOpen = useSearchParams().get("open") === id;
  const [asking, setAsking] = useState<"delete" | "renew">();
  const pause = useMutation(schedules.pause.mutationOptions({ meta }));
  const resume = useMutation(schedules.resume.mutationOptions({ meta }));
  const runNow = useMutation(schedules.runNow.mutationOptions({ meta, onSuccess: () => changeUrl({ open: id }) }));
  const remove = useMutation(schedules.delete.mutationOptions({ meta: { ...meta, inline: true } }));
  const renew = useMutation(
    schedules.renewSecrets.mutationOptions({
      meta: { inline: true },
      onSuccess(secrets) {
        setAsking(undefined);
        onSecrets(secrets);
      },
    }),
  );
  return (
    <li>
      <div className="flex items-center gap-2 pr-1.5">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => changeUrl({ open: isOpen ? undefined : id })}
          className="flex min-w-0 grow items-center gap-2.5 py-2 pl-3 text-left"
        >
          <ChevronRight className={`text-faint ${isOpen ? "rotate-90" : ""}`} />
          <span className="min-w-0 grow">
            <span className="flex flex-wrap items-center gap-x-2">
              <span className="truncate font-medium">{name}</span>
              {isPaused && <Badge>{t("Paused")}</Badge>}
              {lastStatus && lastStatus !== "completed" && lastStatus !== "silent" && (
                <Badge bad={lastStatus === "failed"}>{statuses()[lastStatus]}</Badge>
              )}
              {undelivered > 0 && <Badge bad>{t("{count} not delivered", { count: undelivered })}</Badge>}
            </span>
            <span className="wrap-anywhere block text-faint text-xs">{timingInWords(schedule)}</span>
          </span>
        </button>
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t("Actions for {name}", { name })} />}>
          <MenuItem icon={Zap} onSelect={() => runNow.mutate({ id })}>
            {t("Run now")}
          </MenuItem>
          <MenuItem icon={isPaused ? Play : Pause} onSelect={() => (isPaused ? resume : pause).mutate({ id })}>
            {isPaused ? t("Resume") : t("Pause")}
          </MenuItem>
          <MenuItem icon={Pencil} onSelect={onEdit}>
            {t("Edit")}
          </MenuItem>
          {(when === "webhook" || delivery.kind === "webhook") && (
            <MenuItem icon={KeyRound} onSelect={() => setAsking("renew")}>
              {t("Renew the secrets")}
            </MenuItem>
          )}
          <MenuItem danger icon={Trash2} onSelect={() => setAsking("delete")}>
            {t("Delete")}
          </MenuItem>
        </Menu>
      </div>
      {isOpen && (
        <div className="grid grid-cols-1 gap-3 px-3 pb-3 sm:pl-9.5">
          <p ref={scrollable} className="wrap-anywhere max-h-40 overflow-y-auto whitespace-pre-wrap text-soft">
            {prompt}
          </p>
          {when === "webhook" && <TriggerAddress id={id} />}
          <History schedule={schedule} />
        </div>
      )}
      {asking === "delete" && (
        <ConfirmDelete
          title={t("Delete {name}?", { name })}
          busy={remove.isPending}
          error={remove.error}
          onConfirm={() => remove.mutate({ id })}
          onClose={() => setAsking(undefined)}
        >
          {t("Its history and its results in the inbox go with it. Its sessions stay.")}
        </ConfirmDelete>
      )}
      {asking === "renew" && (
        <ConfirmDelete
          title={t("Renew the secrets")}
          verb={t("Renew the secrets")}
          busy={renew.isPending}
          error={renew.error}
          onConfirm={() => renew.mutate({ id })}
          onClose={() => setAsking(undefined)}
        >
          {t("The old ones stop working at once.")}
        </ConfirmDelete>
      )}
    </li>
  );
}
