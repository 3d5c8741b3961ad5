import { useMutation } from "@tanstack/react-query";
import { GitBranch, Globe, MessageCircleQuestionMark } from "lucide-react";
import { use, useEffect, useRef } from "react";
import { appendStored } from "@/app/_ui/browser-state.ts";
import { Button } from "@/app/_ui/button.tsx";
import { Form, inputClass } from "@/app/_ui/field.tsx";
import { Callout } from "@/app/_ui/states.tsx";
import type { HostAnswer } from "@/server/sessions/events.ts";
import { useTRPC } from "../connection/trpc.ts";
import { useByline, useMay } from "../sharing/access.ts";
import type { ItemOf } from "./items.ts";
import { Markdown } from "./markdown.tsx";
import { Note } from "./notes.tsx";
import { SessionId } from "./session-id.ts";

const HOST_ANSWERS: Record<HostAnswer, { button: string; done: string }> = {
  once: { button: "Allow once", done: "allowed for one turn" },
  project: { button: "Allow for the project", done: "added to the project's allow-list" },
  deny: { button: "Deny", done: "denied" },
};

export function HostRequest({ item: { host, answer, answeredBy } }: { item: ItemOf<"host"> }) {
  const [may, by] = [useMay(), useByline(answeredBy)];
  const id = use(SessionId);
  const trpc = useTRPC();
  const reply = useMutation(
    trpc.sessions.answerHost.mutationOptions({ meta: { refreshes: [trpc.projects.list.queryFilter()] } }),
  );
  if (answer) {
    return (
      <Note icon={Globe}>
        {host} was {HOST_ANSWERS[answer].done}
        {by && ` by ${by}`}.
      </Note>
    );
  }
  const buttons = (["once", "project", "deny"] as const)
    .filter((one) => one !== "project" || may.manageProject)
    .map((one) => (
      <Button key={one} small disabled={reply.isPending} onClick={() => reply.mutate({ id, host, answer: one })}>
        {HOST_ANSWERS[one].button}
      </Button>
    ));
  return (
    <Callout tone="warn" icon={Globe} action={may.drive && buttons}>
      A command wants to reach <b className="font-semibold">{host}</b>, which is not on the project's allow-list.
    </Callout>
  );
}

export function PushRequest({ item: { event, answer } }: { item: ItemOf<"push"> }) {
  const [may, by] = [useMay(), useByline(answer?.author)];
  const id = use(SessionId);
  const reply = useMutation(useTRPC().ship.answerPush.mutationOptions());
  const what = event.updates
    .map(({ ref, from, to }) => {
      const name = ref.replace(/^refs\/heads\//, "the branch ").replace(/^refs\/tags\//, "the tag ");
      if (/^0+$/.test(to)) return `delete ${name}`;
      return /^0+$/.test(from)
        ? `create ${name} at ${to.slice(0, 7)}`
        : `move ${name} from ${from.slice(0, 7)} to ${to.slice(0, 7)}`;
    })
    .join(", and ");
  if (answer) {
    const verdict = answer.allowed
      ? "was allowed"
      : answer.author === "system"
        ? "got no answer, and was refused"
        : "was denied";
    return <Note icon={GitBranch}>{`A push to ${what} ${verdict}${by ? ` by ${by}` : ""}.`}</Note>;
  }
  const buttons = [true, false].map((allowed) => (
    <Button
      key={String(allowed)}
      small
      disabled={reply.isPending}
      onClick={() => reply.mutate({ id, pushId: event.pushId, allowed })}
    >
      {allowed ? "Allow the push" : "Deny"}
    </Button>
  ));
  return (
    <Callout tone="warn" icon={GitBranch} action={may.drive && buttons}>
      A command wants to push, with the token of whoever allows it, to <b className="font-semibold">{what}</b>. It may
      be a force push, and hold changes that you have not accepted.
    </Callout>
  );
}

export function Question({ callId, question, choices, answer, answeredBy, isOpen }: ItemOf<"question">) {
  const [may, by] = [useMay(), useByline(answeredBy)];
  const id = use(SessionId);
  const reply = useMutation(useTRPC().sessions.answerQuestion.mutationOptions());
  // If someone else answers first, what was being typed moves to the composer.
  const typed = useRef("");
  useEffect(() => {
    if (!isOpen && typed.current.trim() && typed.current !== answer) appendStored(`draft.${id}`, typed.current);
    if (!isOpen) typed.current = "";
  }, [isOpen, answer, id]);
  return (
    <div className={`flex gap-2.5 rounded-lg border p-3 ${isOpen ? "border-warn/35 bg-warn/8" : ""}`}>
      <MessageCircleQuestionMark className={`mt-1 ${isOpen ? "text-warn" : "text-faint"}`} />
      <div className="grid min-w-0 grow grid-cols-1 gap-2">
        <Markdown text={question} />
        {isOpen && may.drive ? (
          <div className="flex flex-wrap items-center gap-2">
            {[...new Set(choices)].map((choice) => (
              <Button
                key={choice}
                disabled={reply.isPending}
                onClick={() => reply.mutate({ id, callId, answer: choice })}
                className="h-auto! min-h-8 max-w-full whitespace-normal! py-1 text-left"
              >
                {choice}
              </Button>
            ))}
            <Form
              className="flex min-w-56 grow gap-2"
              onSubmit={(value) => reply.mutate({ id, callId, answer: value("answer") })}
            >
              <input
                name="answer"
                onChange={({ target }) => Object.assign(typed, { current: target.value })}
                required
                autoComplete="off"
                aria-label="Your answer"
                placeholder={choices.length > 0 ? "Or type your own" : "Type your answer"}
                className={inputClass}
              />
              <Button type="submit" busy={reply.isPending}>
                Answer
              </Button>
            </Form>
          </div>
        ) : (
          <p className="wrap-anywhere whitespace-pre-wrap text-soft">
            {answer !== undefined
              ? `${by ? `${by} answered` : "Answer"}: ${answer}`
              : isOpen
                ? "Not answered yet."
                : "Not answered."}
          </p>
        )}
      </div>
    </div>
  );
}
