import { plural } from "@/app/_ui/format.ts";
import type { ModelInfo, ToolCall } from "@/server/models/model.ts";
import type { Attachment, EventOf, HostAnswer, SessionEvent } from "@/server/sessions/events.ts";
import { MODES } from "../approvals/modes.ts";

/** `seq` is the event that brought it, which for all that a reply holds is that step. */
type Placed = { key: string; seq: number; author: string; isRewound?: boolean };

/** `args` is whatever of its arguments could be read. */
type CallBody = {
  kind: "call";
  name: string;
  args: Record<string, unknown>;
  endsStep: boolean;
  startedAt?: string;
  result?: EventOf<"tool.finished">;
};

type Body =
  | CallBody
  | {
      kind: "question";
      callId: string;
      question: string;
      choices: string[];
      answer?: string;
      answeredBy?: string;
      isOpen: boolean;
    }
  | { kind: "host"; host: string; answer?: HostAnswer; answeredBy?: string }
  | { kind: "push"; event: EventOf<"push.requested">; answer?: EventOf<"push.answered"> }
  | { kind: "end"; event: EventOf<"turn.ended">; lastStep?: number }
  | { kind: "thought"; text: string }
  | { kind: "prose"; text: string }
  | { kind: "user"; text: string; attachments: Attachment[] }
  /** Something that happened. */
  | { kind: "note"; text: string; link?: { label: string; href: string } }
  /** Something that Stoa said to the model, or gave it. */
  | { kind: "told"; title: string; text: string }
  | { kind: "review"; event: EventOf<"review.requested" | "review.finished"> }
  | { kind: "setup"; event: EventOf<"setup.ran"> }
  | { kind: "rewind"; event: EventOf<"session.rewound"> }
  | {
      kind: "approval";
      event: EventOf<"approval.requested">;
      call?: CallBody;
      answer?: EventOf<"approval.answered">;
      isOpen: boolean;
    }
  | { kind: "warning"; text: string }
  | { kind: "retry"; text: string; until: number };

export type Item = Body & Placed;
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;
export type CallItem = ItemOf<"call">;

type Context = { items: Item[]; step?: number; model?: ModelInfo };

export function foldItems({ items, step, model }: Context, event: SessionEvent) {
  const { seq, author } = event;
  const add = (body: Body, key = String(seq)) => items.push({ ...body, key, seq, author });
  const amend = (key: string | undefined, part: Partial<Body>) => {
    const at = items.findLastIndex((item) => item.key === key);
    if (at >= 0) items[at] = { ...items[at], ...part } as Item;
  };
  switch (event.type) {
    case "message.delivered":
      return add({ kind: "user", text: event.text, attachments: event.attachments ?? [] });
    case "context.attached":
      return (
        event.text && add({ kind: "told", title: `Given to the agent: ${event.labels.join(", ")}`, text: event.text })
      );
    case "assistant.replied":
      if (event.reasoning.trim()) add({ kind: "thought", text: event.reasoning }, `${seq}-thought`);
      if (event.text.trim()) add({ kind: "prose", text: event.text });
      for (const call of event.calls)
        add({ kind: "call", name: call.name, args: argumentsOf(call), endsStep: call === event.calls.at(-1) }, call.id);
      return;
    case "tool.started":
      return amend(event.callId, { startedAt: event.at });
    case "tool.finished":
      amend(event.callId, { result: event });
      if (!event.ok) amend(`approval-${event.callId}`, { isOpen: false });
      return (
        items.findLast(({ key }) => key === event.callId)?.kind === "question" && amend(event.callId, { isOpen: false })
      );
    case "question.asked": {
      const { callId, question, choices } = event;
      return amend(callId, { kind: "question", callId, question, choices, isOpen: true });
    }
    case "question.answered":
      return amend(event.callId, { answer: event.answer, answeredBy: author, isOpen: false });
    case "host.requested": {
      // A request that is made again moves down to where it is needed.
      const earlier = items.findIndex((item) => item.kind === "host" && item.host === event.host && !item.answer);
      if (earlier >= 0) items.splice(earlier, 1);
      return add({ kind: "host", host: event.host });
    }
    case "host.answered":
      return amend(items.findLast((item) => item.kind === "host" && item.host === event.host)?.key, {
        answer: event.answer,
        answeredBy: author,
      });
    case "push.requested":
      return add({ kind: "push", event }, event.pushId);
    case "push.answered":
      return amend(event.pushId, { answer: event });
    case "notice.added":
      // These two repeat, for the model, something that is drawn already.
      return (
        event.about !== "network" &&
        event.about !== "restart" &&
        add({ kind: "told", title: `The agent was told: ${event.text.split("\n")[0]}`, text: event.text })
      );
    case "model.failed":
      if (event.retryInMs === undefined)
        return event.next && add({ kind: "note", text: `${event.message.replace(/\.?$/, ".")} ${event.next}` });
      return add({ kind: "retry", text: event.message, until: Date.parse(event.at) + event.retryInMs });
    case "review.requested":
    case "review.finished":
      return add({ kind: "review", event });
    case "approval.requested": {
      const call = items.findLast((item): item is CallItem => item.key === event.callId);
      return add({ kind: "approval", event, call, isOpen: true }, `approval-${event.callId}`);
    }
    case "approval.answered":
      return amend(`approval-${event.callId}`, { answer: event, isOpen: false });
    case "model.warned":
      return add({ kind: "warning", text: event.text });
    case "context.compacted": {
      const { stubs, cut } = event;
      const parts = [
        stubs.length > 0 && `shortened ${plural(stubs.length, "result")}`,
        cut && `took out ${plural(cut.anchors.length, "earlier message")}`,
      ];
      const text = [...stubs, ...(cut ? [cut] : [])].map((one) => one.text).join("\n\n");
      return add({
        kind: "told",
        title: `To make room, Stoa ${parts.filter(Boolean).join(" and ")}. The agent can still read them`,
        text,
      });
    }
    case "setup.ran":
      return add({ kind: "setup", event });
    case "session.rewound":
      add({ kind: "rewind", event });
      return event.conversation && markRewound(items);
    case "turn.ended":
      return add({ kind: "end", event, lastStep: step });
    default: {
      const note = noteFor(event, model);
      return note && add({ kind: "note", ...note });
    }
  }
}

/** Walks back from the end. Each rewind that is met on the way hides all between it and the point that it went to. */
function markRewound(items: Item[]) {
  let visibleUpTo = Number.POSITIVE_INFINITY;
  for (let at = items.length - 1; at >= 0; at--) {
    const item = items[at] as Item;
    const isRewound = item.seq > visibleUpTo;
    if (isRewound !== !!item.isRewound) items[at] = { ...item, isRewound };
    if (!isRewound && item.kind === "rewind" && item.event.conversation) visibleUpTo = item.event.to;
  }
}

function noteFor(
  event: SessionEvent,
  model: ModelInfo | undefined,
): Omit<Extract<Body, { kind: "note" }>, "kind"> | undefined {
  const leftOut = (refused: { path: string; reason: string }[]) =>
    refused.map(({ path, reason }) => ` Left out ${path}: ${reason}.`).join("");
  switch (event.type) {
    case "host.refused":
      return { text: `A connection to ${event.host} was refused. ${event.reason}` };
    case "model.selected":
      if (!model || model.name === event.model.name) return undefined;
      return { text: `From the next step on, the model is ${event.model.name}.` };
    case "mode.selected":
      return { text: `The mode is now ${MODES[event.mode].label}.` };
    case "effort.selected":
      return { text: `The reasoning effort is now ${event.effort ?? "the model's own"}.` };
    case "approval.cleared":
      return {
        text: `The auxiliary model cleared a flagged call. ${event.reasons.join(" ")} It said: ${event.review}`,
      };
    case "auxiliary.asked":
      return event.failure && event.purpose !== "title"
        ? { text: `${event.model} gave no ${event.purpose}. ${event.failure}` }
        : undefined;
    case "turn.paused":
      return { text: "Stoa was shut down. This turn goes on when it is back." };
    case "turn.resumed":
      return { text: `Stoa is back after a ${event.after}, and has taken this turn up again.` };
    case "checkpoint.failed":
      return { text: `A checkpoint failed: ${event.message}` };
    case "changes.applied":
      return { text: `Applied ${plural(event.applied.length, "file")} to ${event.folder}.${leftOut(event.refused)}` };
    case "session.forked":
      return { text: "Forked here from", link: { label: "another session", href: `/sessions/${event.from}` } };
    case "base.updated": {
      const conflicts = event.conflicts.length > 0 ? ` Conflicts in ${event.conflicts.join(", ")}.` : "";
      return {
        text: `Updated from ${event.branch}: ${plural(event.changes.length, "file")} changed.${conflicts}${leftOut(event.refused)}`,
      };
    }
    case "changes.committed":
      return {
        text: `Committed ${event.commit.slice(0, 7)}: ${event.message.split("\n")[0]}${leftOut(event.skipped)}`,
      };
    case "branch.pushed":
      return { text: `Pushed ${event.commit.slice(0, 7)} to ${event.branch}.` };
    case "pull_request.opened":
      return { text: "Opened", link: { label: `pull request #${event.number}`, href: event.url } };
    default:
      return undefined;
  }
}

function argumentsOf(call: ToolCall): Record<string, unknown> {
  try {
    return { ...JSON.parse(call.arguments) };
  } catch {
    return {};
  }
}
