import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { CopyField } from "@/app/_ui/copy-field.tsx";
import { Choice, Form, NumberField, numberIn } from "@/app/_ui/field.tsx";
import { formatNumber } from "@/app/_ui/format.ts";
import { Section } from "@/app/_ui/layout.tsx";
import { Pending } from "@/app/_ui/states.tsx";
import { SaveFailure, useGuardedSave } from "../../connection/guarded-save.tsx";
import { useTRPC } from "../../connection/trpc.ts";
import { useRights } from "../queries.ts";

/** Everyone reads these, and admins change them. */
export function SkillSettings() {
  const [trpc, { isAdmin }] = [useTRPC(), useRights()];
  const settings = useQuery(trpc.skills.settings.queryOptions());
  const refreshes = [trpc.skills.settings.queryFilter()];
  const publish = useMutation(
    trpc.skills.setSettings.mutationOptions({ meta: { refreshes }, onError: () => settings.refetch() }),
  );
  const allow = useGuardedSave(
    settings.data && { reviewTokens: settings.data.reviewTokens.limit },
    trpc.skills.setSettings.mutationOptions({ meta: { inline: true, refreshes }, onSuccess: () => toast(t("Saved.")) }),
  );
  if (!settings.data) return <Pending query={settings} />;
  const { isPublic, reviewTokens } = settings.data;
  const { used, limit } = reviewTokens;
  return (
    <>
      <Section
        title={t("The team's index")}
        lead={t("Other agents, and other installations of Stoa, can install the team's skills from here.")}
      >
        <CopyField label={t("The address of the index")} text={`${location.origin}/.well-known/skills/index.json`}>
          {isPublic
            ? t("Anyone who can reach this server can read it.")
            : t("Only people who are signed in can read it.")}
        </CopyField>
        {isAdmin && (
          <Choice
            type="checkbox"
            label={t("Make the team's skills public")}
            hint={t("With all their files. Personal skills are never served.")}
            checked={publish.isPending ? publish.variables.isPublic : isPublic}
            onChange={({ target }) =>
              publish.mutate({ isPublic: target.checked, reviewTokens: limit, loaded: { reviewTokens: limit } })
            }
          />
        )}
      </Section>
      <Section
        title={t("Background reviews")}
        lead={t("After a long turn or a correction, a model looks back for a skill or a memory to propose.")}
      >
        <p>
          {limit === 0
            ? t("They are switched off.")
            : t("Today yours have used {used} of {limit} tokens.", {
                used: formatNumber(used),
                limit: formatNumber(limit),
              })}
        </p>
        {isAdmin && (
          <Form
            className="flex flex-wrap items-start gap-2"
            onSubmit={(value) => allow.mutate({ isPublic, reviewTokens: numberIn(value("tokens")) ?? 0 })}
          >
            <NumberField
              name="tokens"
              required
              label={t("Tokens a day for each person")}
              hint={t("0 switches reviews off.")}
              defaultValue={limit}
              className="w-56"
            />
            <Button type="submit" busy={allow.isPending} className="mt-6.5">
              {t("Save")}
            </Button>
            <div className="basis-full empty:hidden">
              <SaveFailure save={allow} />
            </div>
          </Form>
        )}
      </Section>
    </>
  );
}
