import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useId, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Field, Segments } from "@/app/_ui/field.tsx";
import { formatInZone } from "@/app/_ui/format.ts";
import { inWords } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";

const TYPING_PAUSE_MS = 250;
const EXAMPLE = "weekdays at 9am";

type When = { when: string; timeZone: string; isWebhook: boolean };

export function WhenFields({ value, onChange }: { value: When; onChange(value: When): void }) {
  const zones = useId();
  return (
    <div className="grid grid-cols-1 gap-3">
      <Segments
        label={t("What starts a run")}
        value={value.isWebhook ? "webhook" : "time"}
        options={[
          { value: "time", label: t("At a time") },
          { value: "webhook", label: t("On a webhook") },
        ]}
        onChange={(kind) => onChange({ ...value, isWebhook: kind === "webhook" })}
      />
      {value.isWebhook ? (
        <p className="text-faint text-xs">
          {t("Each signed request starts a run. You get the address and the secret when you save.")}
        </p>
      ) : (
        <>
          <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <Field
              required
              label={t("When")}
              placeholder={EXAMPLE}
              autoComplete="off"
              maxLength={200}
              value={value.when}
              onChange={({ target }) => onChange({ ...value, when: target.value })}
            />
            <Field
              required
              label={t("Time zone")}
              list={zones}
              maxLength={100}
              value={value.timeZone}
              onChange={({ target }) => onChange({ ...value, timeZone: target.value })}
            />
            <datalist id={zones}>
              {Intl.supportedValuesOf("timeZone").map((zone) => (
                <option key={zone} value={zone} />
              ))}
            </datalist>
          </div>
          <NextRuns when={value.when} timeZone={value.timeZone} />
        </>
      )}
    </div>
  );
}

function NextRuns({ when, timeZone }: Omit<When, "isWebhook">) {
  const [asked, setAsked] = useState({ when, timeZone });
  useEffect(() => {
    const timer = setTimeout(() => setAsked({ when, timeZone }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [when, timeZone]);
  const enabled = !!asked.when.trim();
  const { data, error } = useQuery(
    useTRPC().schedules.preview.queryOptions(asked, {
      ...{ enabled, retry: false, gcTime: 0 },
      placeholderData: keepPreviousData,
    }),
  );
  const times = data?.times.map((time) => formatInZone(time, data.timeZone)).join(" · ");
  return (
    <p role="status" className={`min-h-8 text-xs ${enabled && error ? "text-bad" : "text-faint"}`}>
      {!enabled
        ? t("For example: every 2h, daily at 18:30, tomorrow at 9, or a cron expression.")
        : error
          ? inWords(error)
          : times && t("Next: {time}", { time: times })}
    </p>
  );
}
