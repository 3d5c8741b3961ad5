import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Rows } from "@/app/_ui/rows.tsx";
import { Callout, Empty, Failure, Loading } from "@/app/_ui/states.tsx";
import { useAccount } from "../account/sign-in.ts";
import { useTRPC } from "../connection/trpc.ts";
import { type Filters, NO_FILTERS } from "./filters.tsx";
import { HitRow } from "./hit-row.tsx";

/** The second is the most that the server gives. */
const [FIRST_HITS, ALL_HITS] = [20, 100];
const DAY_MS = 86_400_000;
const INDEXING_POLL_MS = 2000;

type Props = { query: string; filters: Filters; onFilter(filters: Filters): void };

export function Results({ query, filters, onFilter }: Props) {
  const { kind, project, profile, owner, within } = filters;
  const userId = useAccount().data?.user?.id;
  const [now] = useState(Date.now);
  const question = {
    query,
    kind: kind || undefined,
    projectId: project || undefined,
    profileId: profile || undefined,
    ownerId: owner ? userId : undefined,
    since: within ? new Date(now - Number.parseInt(within, 10) * DAY_MS).toISOString() : undefined,
  };
  const [extended, setExtended] = useState<string>();
  const limit = extended === JSON.stringify(question) ? ALL_HITS : FIRST_HITS;
  const { data, error, refetch, isPlaceholderData } = useQuery(
    useTRPC().search.find.queryOptions(
      { ...question, limit },
      {
        placeholderData: keepPreviousData,
        refetchInterval: ({ state }) => (state.data?.unindexed ? INDEXING_POLL_MS : false),
      },
    ),
  );
  if (error) return <Failure error={error} onRetry={() => refetch()} />;
  if (!data || (isPlaceholderData && data.hits.length === 0)) return <Loading />;

  const { hits, hasMore, unindexed } = data;
  return (
    <div aria-busy={isPlaceholderData} className="grid grid-cols-1 gap-3 transition-opacity aria-busy:opacity-60">
      {unindexed > 0 && (
        <Callout>{t("The search index is still being built, so some hits may be missing for now.")}</Callout>
      )}
      {hits.length + unindexed === 0 && (
        <Empty icon={SearchX} title={t("Nothing matches")}>
          <p>{t("Every word must occur in one message, call or result. Punctuation is not searched.")}</p>
          {Object.values(filters).some(Boolean) && (
            <Button small className="mt-3" onClick={() => onFilter(NO_FILTERS)}>
              {t("Clear the filters")}
            </Button>
          )}
        </Empty>
      )}
      <Rows label={t("Hits")}>
        {hits.map((hit, i) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row has no state, and two calls of one step can be alike
          <HitRow key={i} hit={hit} />
        ))}
      </Rows>
      {hasMore && hits.length < ALL_HITS && (
        <Button small className="justify-self-center" onClick={() => setExtended(JSON.stringify(question))}>
          {t("Show more")}
        </Button>
      )}
      {hasMore && hits.length === ALL_HITS && (
        <p className="text-center text-faint text-xs">
          {t("There are more hits. Add a word or a filter to reach them.")}
        </p>
      )}
    </div>
  );
}
