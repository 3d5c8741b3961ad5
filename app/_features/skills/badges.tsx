import { ShieldAlert, TriangleAlert } from "lucide-react";
import { fromServer } from "@/app/_i18n/from-server.ts";
import { t } from "@/app/_i18n/t.ts";
import { Badge } from "@/app/_ui/states.tsx";
import type { Card } from "./queries.ts";
import { scopes, verdicts } from "./words.ts";

/** A skill's standing at a glance. What is ordinary, such as a clean scan, gets no badge. */
export function Badges({ card }: { card: Card }) {
  const { kind, verdict, ruling = "allow", warnings, hiddenBy } = card;
  return (
    <>
      {kind !== "offer" && <Badge>{scopes()[kind]}</Badge>}
      {card.isTrusted && verdict !== "dangerous" && <Badge>{t("Trusted")}</Badge>}
      {card.problem !== undefined && <Badge warn>{t("Does not load")}</Badge>}
      {verdict && verdict !== "safe" && (
        <Badge warn={verdict === "caution"} bad={verdict === "dangerous"}>
          <ShieldAlert className="size-3!" />
          {ruling === "allow" ? verdicts()[verdict] : t("{verdict}, blocked", { verdict: verdicts()[verdict] })}
        </Badge>
      )}
      {card.update && <Badge warn>{t("Update available")}</Badge>}
      {hiddenBy && <Badge>{hiddenBy === "team" ? t("Hidden by the team's") : t("Hidden by your own")}</Badge>}
      {card.isStale && <Badge>{t("Stale")}</Badge>}
      {warnings.length > 0 && (
        <Badge title={warnings.map(fromServer).join("\n")}>
          <TriangleAlert className="size-3!" />
          {t.plural(warnings.length, "{count} warning", "{count} warnings")}
        </Badge>
      )}
    </>
  );
}
