import { useQuery } from "@tanstack/react-query";
import { useAccount } from "../account/sign-in.ts";
import { type Outputs, useTRPC } from "../connection/trpc.ts";

export type InboxItem = Outputs["sharing"]["inbox"][number];

export function useInbox() {
  const enabled = useAccount().data?.user?.isGuest === false;
  return useQuery(useTRPC().sharing.inbox.queryOptions(undefined, { enabled }));
}

export function headlineOf(item: InboxItem) {
  if (item.kind === "waiting") return "The agent needs an answer";
  if (item.kind === "review") return `${item.session.owner.name} asks for your review`;
  return `${item.reviewer} ${item.verdict === "approved" ? "approved" : "asks for changes"}`;
}

export function keyOf(item: InboxItem) {
  return `${item.kind} ${item.session.id} ${item.at}`;
}
