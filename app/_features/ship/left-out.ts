import { fromServer } from "@/app/_i18n/from-server.ts";
import { t } from "@/app/_i18n/t.ts";

const NAMED = 30;

/** A sentence for each change that a commit, an update or an apply did not take. */
export function leftOutLines(all: { path: string; reason: string }[]): string[] {
  const lines = all
    .slice(0, NAMED)
    .map(({ path, reason }) => t("Left out {path}: {reason}.", { path, reason: fromServer(reason) }));
  return all.length > NAMED ? [...lines, t("and {count} more", { count: all.length - NAMED })] : lines;
}
