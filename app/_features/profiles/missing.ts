import { t } from "@/app/_i18n/t.ts";
import { joinParts } from "@/app/_ui/format.ts";
import type { OwnProfile } from "./words.ts";

/** A sentence for each thing that the profile names and that is not there. */
export function missingFrom({ modelId, summaryModelId, missingServers }: OwnProfile, models: { id: string }[]) {
  const isGone = (id: string | null) => !!id && !models.some((model) => model.id === id);
  return [
    isGone(modelId) && t("This profile's model has been removed."),
    isGone(summaryModelId) && t("This profile's summariser has been removed."),
    missingServers.length > 0 &&
      t("This profile names MCP servers that you do not have: {names}.", { names: joinParts(missingServers) }),
  ].filter((sentence) => sentence !== false);
}
