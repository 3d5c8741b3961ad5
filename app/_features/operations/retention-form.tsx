import { useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Form, NumberField, numberIn } from "@/app/_ui/field.tsx";
import { Pending } from "@/app/_ui/states.tsx";
import { SaveFailure, useGuardedSave } from "../connection/guarded-save.tsx";
import { useTRPC } from "../connection/trpc.ts";

export function RetentionForm() {
  const { operations } = useTRPC();
  const retention = useQuery(operations.retention.queryOptions());
  const save = useGuardedSave(
    retention.data,
    operations.setRetention.mutationOptions({
      meta: { inline: true, refreshes: [operations.pathFilter()] },
      onSuccess: () => void toast.success(t("Saved.")),
    }),
  );
  if (!retention.data) return <Pending query={retention} />;
  return (
    <Form onSubmit={(value) => save.mutate({ days: numberIn(value("days")) ?? null })}>
      <div className="flex items-end gap-3">
        <NumberField
          label={t("Days that a workspace may be idle")}
          name="days"
          placeholder={t("No limit")}
          defaultValue={retention.data.days ?? undefined}
          className="grow"
        />
        <Button type="submit" busy={save.isPending}>
          {t("Save")}
        </Button>
      </div>
      <SaveFailure save={save} />
    </Form>
  );
}
