import { useQuery } from "@tanstack/react-query";
import { Check, CircleStop, Info, type LucideIcon, RefreshCw } from "lucide-react";
import Link from "next/link";
import { type ReactNode, use } from "react";
import { useNow } from "@/app/_ui/browser-state.ts";
import { Button, buttonClass } from "@/app/_ui/button.tsx";
import { formatDuration, plural } from "@/app/_ui/format.ts";
import { Callout } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { SessionId } from "./session-id.ts";
import type { EndItem } from "./transcript.ts";

export function Note({ icon: Icon = Info, children }: { icon?: LucideIcon; children: ReactNode }) {
  return (
    <p className="flex gap-2 text-faint text-xs">
      <Icon className="mx-px mt-0.5 size-3.5!" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}

export function Retry({ text, until }: { text: string; until: number }) {
  const seconds = Math.ceil((until - useNow()) / 1000);
  return (
    <Callout tone="warn" icon={RefreshCw}>
      {text}
      {"\n"}
      <b className="font-semibold">{seconds > 0 ? `Retrying in ${seconds} s.` : "Retrying now."}</b>
    </Callout>
  );
}

/** Why a turn ended, in the server's words. Only the latest offers to go on. */
export function TurnEnd({
  item: { event, ms, steps },
  onSend,
}: {
  item: EndItem;
  onSend?(text: string): Promise<void>;
}) {
  const { reason, message, detail } = event;
  if (reason === "completed" || reason === "interrupted") {
    const isDone = reason === "completed";
    return (
      <Note icon={isDone ? Check : CircleStop}>
        {isDone ? "Finished in" : "Stopped after"} {formatDuration(ms)}
        {steps > 0 && `, ${plural(steps, "step")}`}
      </Note>
    );
  }
  const isFault = reason.endsWith("_error");
  const label = isFault ? "Try again" : "Continue";
  const action = onSend && (
    <>
      {reason === "sandbox_error" && <ProjectLink />}
      <Button small onClick={() => onSend(`${label}.`).catch(() => {})}>
        {label}
      </Button>
    </>
  );
  return (
    <Callout tone={isFault ? "bad" : "warn"} action={action}>
      <b className="font-semibold">{message}</b>
      {detail && `\n${detail}`}
    </Callout>
  );
}

function ProjectLink() {
  const project = useQuery(useTRPC().sessions.get.queryOptions({ id: use(SessionId) })).data?.project;
  return (
    <Link href={`/settings/projects/${project?.id ?? ""}`} className={buttonClass("quiet", true)}>
      Project settings
    </Link>
  );
}
