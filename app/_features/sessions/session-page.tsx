"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDiff, MessageSquareOff } from "lucide-react";
import { useParams } from "next/navigation";
import { useEffect, useState } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { useMedia, useStored } from "@/app/_ui/browser-state.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Overlay } from "@/app/_ui/dialog.tsx";
import { Badge, Empty, Pending } from "@/app/_ui/states.tsx";
import type { SessionSummary } from "@/server/sessions/directory.ts";
import { ChangesPane, useChanges } from "../changes/changes-pane.tsx";
import { Chat } from "../chat/chat.tsx";
import { useSessionFeed } from "../chat/use-session-feed.ts";
import { useTRPC } from "../connection/trpc.ts";
import { NoIsolation, RUNTIMES } from "../sandbox/runtime-status.tsx";
import { keysOf, useBinding } from "../shell/bindings.ts";
import { TopBar } from "../shell/shell.tsx";
import { SessionMenu } from "./session-menu.tsx";

export function SessionPage() {
  const { id } = useParams<{ id: string }>();
  const session = useQuery(useTRPC().sessions.get.queryOptions({ id }));
  const isGone = ["NOT_FOUND", "FORBIDDEN"].includes(session.error?.data?.code ?? "");
  if (session.data && !isGone) return <Session key={id} session={session.data} />;
  return (
    <>
      <TopBar bare />
      {isGone ? (
        <Empty icon={MessageSquareOff} title="This session cannot be opened">
          {session.error?.message}
        </Empty>
      ) : (
        <Pending query={session} />
      )}
    </>
  );
}

function Session({ session }: { session: SessionSummary }) {
  const { id, title, project, runtime, archived, status } = session;
  const feed = useSessionFeed(id);
  const changes = useChanges(id, feed.transcript.checkpointSeq);
  const isWide = useMedia("(min-width: 1080px)");
  const [hidden, setHidden] = useStored("changes.hidden");
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const showsChanges = isWide ? !hidden : isDrawerOpen;
  const toggleChanges = () => (isWide ? setHidden(hidden ? "" : "yes") : setDrawerOpen(!isDrawerOpen));
  const layout = useDefaultLayout({ id: "session", panelIds: isWide && showsChanges ? ["chat", "changes"] : ["chat"] });
  useBinding("toggleChanges", toggleChanges);
  useMarkRead(session);

  const pane = <ChangesPane sessionId={id} changes={changes} onClose={toggleChanges} />;
  const sandbox = feed.live.sandbox || "asleep";
  return (
    <Group className="min-h-0 grow" {...layout}>
      <title>{`${status === "waiting" ? "Waiting: " : ""}${title} · Stoa`}</title>
      <Panel id="chat" minSize={isWide ? 400 : 0} className="flex flex-col">
        <TopBar>
          <h1 className="truncate font-semibold">{title}</h1>
          <span className="min-w-0 shrink-[4] truncate text-faint max-sm:hidden">{project.name}</span>
          {archived && <Badge>Archived</Badge>}
          {runtime === "host" && <NoIsolation />}
          <span
            title={`${RUNTIMES[runtime].label} sandbox: ${sandbox}`}
            className="ml-auto flex shrink-0 items-center gap-1.5 pl-2 text-faint text-xs max-sm:invisible max-sm:w-0 max-sm:pl-0"
          >
            <span className={`size-1.5 rounded-full ${sandbox === "running" ? "bg-good" : "bg-edge"}`} />
            {sandbox === "running" ? RUNTIMES[runtime].label : sandbox === "starting" ? "Starting" : "Asleep"}
          </span>
          {!(isWide && showsChanges) && (
            <Button small look="quiet" title={keysOf("toggleChanges")} onClick={toggleChanges}>
              <FileDiff />
              <span className="max-sm:sr-only">Changes</span>
              {!!changes.data?.files.length && <Badge>{changes.data.files.length}</Badge>}
            </Button>
          )}
          <SessionMenu session={session} />
        </TopBar>
        <Chat sessionId={id} feed={feed} />
      </Panel>
      {isWide && showsChanges && (
        <>
          <Separator
            aria-label="Resize the panes"
            className="w-px bg-line outline-none hover:bg-accent focus-visible:bg-accent"
          />
          <Panel id="changes" defaultSize="44%" minSize={320}>
            {pane}
          </Panel>
        </>
      )}
      {!isWide && showsChanges && (
        <Overlay title="Changes" onClose={toggleChanges} className="inset-y-0 right-0 w-full max-w-2xl border-l">
          {pane}
        </Overlay>
      )}
    </Group>
  );
}

/** A turn that ends while this tab is hidden stays unread until the person comes back. */
function useMarkRead({ id, unread }: SessionSummary) {
  const trpc = useTRPC();
  const refreshes = [trpc.sessions.list.pathFilter(), trpc.sessions.get.queryFilter({ id })];
  const { mutate } = useMutation(trpc.sessions.markRead.mutationOptions({ meta: { inline: true, refreshes } }));
  useEffect(() => {
    if (!unread) return;
    const mark = () => document.hidden || mutate({ id });
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [id, unread, mutate]);
}
