import { useMutation, useQuery } from "@tanstack/react-query";
import { t } from "@/app/_i18n/t.ts";
import { EntryList } from "@/app/_ui/entry-list.tsx";
import { Failure, Pending } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";

export function DenyRules() {
  const trpc = useTRPC();
  const rules = useQuery(trpc.approvals.denyRules.queryOptions());
  const change = useMutation(
    trpc.approvals.listDenyRule.mutationOptions({
      meta: { inline: true, refreshes: [trpc.approvals.denyRules.queryFilter()] },
    }),
  );
  if (!rules.data) return <Pending query={rules} />;
  return (
    <>
      <EntryList
        label={t("Forbidden command")}
        placeholder={t("npm publish, or git push --force*")}
        entries={rules.data}
        onAdd={(rule) => change.mutateAsync({ rule, listed: true })}
        onRemove={(rule) => change.mutate({ rule, listed: false })}
      />
      <Failure error={change.error} />
    </>
  );
}
