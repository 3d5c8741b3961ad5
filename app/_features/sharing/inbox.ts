import { useQuery } from "@tanstack/react-query";
import { t } from "@/app/_i18n/t.ts";
import { useAccount } from "../account/sign-in.ts";
import { type Outputs, useTRPC } from "../connection/trpc.ts";

type InboxItem = Outputs["sharing"]["inbox"][number];

export function useInbox() {
  const enabled = useAccount().data?.user?.isGuest === false;
  return useQuery(useTRPC().sharing.inbox.queryOptions(undefined, { enabled }));
}

export function headlineOf(item: InboxItem) {
  if (item.kind === "waiting") return t("The agent needs an answer");
  if (item.kind === "review") return t("{name} asks for your review", { name: item.session.owner.name });
  const name = item.reviewer;
  return item.verdict === "approved" ? t("{name} approved", { name }) : t("{name} asks for changes", { name });
}

export function keyOf(item: InboxItem) {
  return `${item.kind} ${item.session.id} ${item.at}`;
}
