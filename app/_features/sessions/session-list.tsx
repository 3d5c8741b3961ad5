import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Archive, ArrowLeft, ShieldOff } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useState } from "react";
import { IconButton, Spinner } from "@/app/_ui/button.tsx";
import { formatAge } from "@/app/_ui/format.ts";
import { Pending } from "@/app/_ui/states.tsx";
import type { SessionSummary } from "@/server/sessions/directory.ts";
import { useTRPC } from "../connection/trpc.ts";
import { SessionMenu } from "./session-menu.tsx";

/** This server's own changes arrive by socket. The interval is for those of `stoa run`. */
export function useSessions(archived: boolean) {
  return useQuery(useTRPC().sessions.list.queryOptions({ archived }, { refetchInterval: 15_000 }));
}

export function SessionList() {
  const [archived, setArchived] = useState(false);
  const sessions = useSessions(archived);
  const path = usePathname();
  return (
    <>
      <div className="flex shrink-0 items-center justify-between pt-1 pr-2 pl-4">
        <h2 className="font-medium text-faint text-xs">{archived ? "Archived" : "Sessions"}</h2>
        <IconButton
          icon={archived ? ArrowLeft : Archive}
          label={archived ? "Back to sessions" : "Archived sessions"}
          onClick={() => setArchived(!archived)}
          className="*:size-3.5!"
        />
      </div>
      <div className="min-h-0 grow overflow-y-auto px-2 pb-2">
        {!sessions.data && <Pending query={sessions} />}
        {sessions.data?.length === 0 && (
          <p className="px-2 py-1 text-faint">
            {archived ? "Nothing is archived." : "Your sessions will be listed here."}
          </p>
        )}
        <ul className="grid grid-cols-1 gap-px">
          {sessions.data?.map((session) => (
            <Row key={session.id} session={session} isOpen={path === `/sessions/${session.id}`} />
          ))}
        </ul>
      </div>
    </>
  );
}

function Row({ session, isOpen }: { session: SessionSummary; isOpen: boolean }) {
  const { id, title, project, status, runtime, activeAt } = session;
  const isUnread = session.unread && !isOpen;
  return (
    <li className={clsx("group relative rounded-md hover:bg-tint", isOpen && "bg-tint")}>
      <Link
        href={`/sessions/${id}`}
        prefetch={false}
        aria-current={isOpen ? "page" : undefined}
        className="block rounded-md py-1.5 pr-2 pl-2"
      >
        <span className={clsx("block truncate pr-6", isUnread && "font-semibold")}>{title || "Untitled session"}</span>
        <span className="flex items-center gap-1.5 text-faint text-xs">
          {runtime === "host" && <ShieldOff role="img" aria-label="No isolation" className="size-3! text-warn" />}
          <span className="grow truncate">{project.name}</span>
          {status === "running" ? (
            <span className="flex shrink-0 items-center gap-1 text-accent">
              <Spinner className="size-3!" />
              Running
            </span>
          ) : status === "waiting" ? (
            <span className="shrink-0 font-medium text-warn">Waiting for you</span>
          ) : (
            <span className="flex shrink-0 items-center gap-1.5">
              {isUnread && <span role="img" aria-label="Unread" className="size-1.5 rounded-full bg-accent" />}
              {formatAge(activeAt)}
            </span>
          )}
        </span>
      </Link>
      <SessionMenu
        session={session}
        className="absolute top-0.5 right-0.5 size-6! opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100"
      />
    </li>
  );
}
