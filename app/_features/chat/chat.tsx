import { useMutation } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { useCallback, useRef } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { IconButton } from "@/app/_ui/button.tsx";
import { Failure, Loading } from "@/app/_ui/states.tsx";
import { useTRPC } from "../connection/trpc.ts";
import { ModelPicker } from "../models/model-picker.tsx";
import { useBinding } from "../shell/bindings.ts";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { Queue } from "./queue.tsx";
import { SessionId } from "./session-id.ts";
import { UsageMeter } from "./usage-meter.tsx";
import type { SessionFeed } from "./use-session-feed.ts";

export function Chat({ sessionId: id, feed }: { sessionId: string; feed: SessionFeed }) {
  const { transcript, live, isLoaded, error } = feed;
  const trpc = useTRPC();
  const { mutateAsync: send } = useMutation(trpc.sessions.send.mutationOptions());
  const stop = useMutation(trpc.sessions.stop.mutationOptions());
  const selectModel = useMutation(trpc.sessions.selectModel.mutationOptions());
  const { scrollRef, contentRef, isAtBottom, scrollToBottom, stopScroll } = useStickToBottom({
    initial: "instant",
    resize: "instant",
  });
  const unconfirmed = useRef<{ text: string; messageId: string }>(undefined);

  const isRunning = !!transcript.turn;
  const question = transcript.items.findLast((item) => item.kind === "question");
  const onStop = () => isRunning && stop.mutate({ id });
  useBinding("stop", onStop);

  const sendMessage = useCallback(
    async (text: string, steer = false) => {
      // A message whose first sending may have arrived keeps its id, so that it is stored once.
      if (unconfirmed.current?.text !== text)
        unconfirmed.current = { text, messageId: crypto.getRandomValues(new Uint32Array(3)).join("-") };
      await send({ id, steer, ...unconfirmed.current });
      unconfirmed.current = undefined;
      void scrollToBottom("instant");
    },
    [id, send, scrollToBottom],
  );
  const onSend = (text: string, steer: boolean) => sendMessage(text, steer).then(() => true);

  const placeholder = question?.isOpen
    ? "Answer above, or queue a message"
    : isRunning
      ? "Queue a message for when this turn ends"
      : "Ask for a change, or about the code";
  return (
    <SessionId value={id}>
      <div className="relative min-h-0 grow">
        <div
          ref={scrollRef}
          // A row that is being opened stays under the pointer.
          onClickCapture={({ target }) => (target as Element).closest('[aria-expanded="false"]') && stopScroll()}
          className="h-full overflow-y-auto"
        >
          <div ref={contentRef} className="mx-auto max-w-3xl px-4 pt-5 pb-6 sm:px-6">
            {error ? (
              <Failure error={{ message: error }} onRetry={() => location.reload()} />
            ) : isLoaded ? (
              <Conversation transcript={transcript} live={live} onSend={sendMessage} />
            ) : (
              <Loading />
            )}
          </div>
        </div>
        {!isAtBottom && (
          <IconButton
            icon={ArrowDown}
            label="Go to the latest"
            onClick={() => scrollToBottom()}
            className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! border bg-raised! shadow-float"
          />
        )}
      </div>
      <div className="mx-auto w-full max-w-3xl px-2 pb-2 sm:px-4 sm:pb-4">
        <Queue queue={transcript.queue} isRunning={isRunning} />
        <Composer
          draftKey={`draft.${id}`}
          placeholder={placeholder}
          onSend={onSend}
          onStop={isRunning ? onStop : undefined}
        >
          {transcript.model && (
            <ModelPicker current={transcript.model} onPick={(modelId) => selectModel.mutate({ id, modelId })} />
          )}
          <UsageMeter usage={transcript.usage} contextWindow={transcript.model?.contextWindow} />
        </Composer>
      </div>
    </SessionId>
  );
}
