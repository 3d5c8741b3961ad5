import { useMutation, useQuery } from "@tanstack/react-query";
import { t } from "@/app/_i18n/t.ts";
import { Failure } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";

/** The person's choice, for all their sessions, of whether learning reviews may run on the main model. */
export function ReviewSwitch() {
  const { spend } = useTRPC();
  const { data: isOn, error, refetch } = useQuery(spend.reviewsOnMainModel.queryOptions());
  const choose = useMutation(
    spend.setReviewsOnMainModel.mutationOptions({ meta: { refreshes: [spend.reviewsOnMainModel.pathFilter()] } }),
  );
  if (isOn === undefined) return <Failure error={error} onRetry={() => refetch()} />;
  return (
    <p className="text-faint">
      {isOn
        ? t("Your turns are reviewed on the main model while no auxiliary model is set.")
        : t("Your turns are not reviewed while no auxiliary model is set.")}{" "}
      <button
        type="button"
        disabled={choose.isPending}
        onClick={() => choose.mutate({ isOn: !isOn })}
        className="text-accent underline underline-offset-2"
      >
        {isOn ? t("Switch off") : t("Switch on")}
      </button>
    </p>
  );
}
