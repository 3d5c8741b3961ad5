import clsx from "clsx";
import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { readStored, useMedia, useStored } from "@/app/_ui/browser-state.ts";
import { Button, Spinner } from "@/app/_ui/button.tsx";
import { keysOf } from "../shell/bindings.ts";

type Props = {
  draftKey: string;
  placeholder: string;
  tall?: boolean;
  disabled?: boolean;
  /** Resolves to whether the text was taken. Until then, and if it fails, the text stays in the draft. */
  onSend(text: string, steer: boolean): Promise<boolean>;
  /** Present while there is a turn to stop. */
  onStop?(): void;
  children: ReactNode;
};

/** Enter on its own, and not the one that confirms a candidate in an input method. */
export function isPlainEnter({ key, shiftKey, nativeEvent }: KeyboardEvent) {
  return key === "Enter" && !shiftKey && !nativeEvent.isComposing && nativeEvent.keyCode !== 229;
}

export function Composer({ draftKey, placeholder, tall, disabled, onSend, onStop, children }: Props) {
  const [text, setText] = useStored(draftKey);
  const [isSending, setSending] = useState(false);
  const isTouch = useMedia("(pointer: coarse)");
  const canSend = !disabled && !isSending && text.trim() !== "";

  const send = async (steer: boolean) => {
    if (!canSend) return;
    setSending(true);
    const wasTaken = await onSend(text, steer).catch(() => false);
    setSending(false);
    // What was typed in the meantime stays.
    const now = readStored(draftKey);
    if (wasTaken && now.startsWith(text)) setText(now.slice(text.length));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isTouch || !isPlainEnter(event)) return;
    event.preventDefault();
    void send(event.ctrlKey || event.metaKey);
  };

  return (
    <div className="relative rounded-xl border border-edge bg-raised shadow-rest transition-colors has-[textarea:focus]:border-accent/60">
      <textarea
        aria-label="Message"
        // biome-ignore lint/a11y/noAutofocus: writing a message is what these pages are for
        autoFocus={!isTouch}
        value={text}
        placeholder={placeholder}
        rows={tall ? 3 : 2}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
        className={clsx(
          "field-sizing-content block max-h-[40dvh] w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none",
          tall ? "min-h-22" : "min-h-11",
        )}
      />
      <div className="flex items-center gap-1 p-1.5 pr-2 pb-2">
        {children}
        <span className="grow" />
        {onStop && (
          <Button small title={keysOf("stop")} onClick={onStop}>
            <Square className="size-2.5! fill-current" />
            Stop
          </Button>
        )}
        <Button
          small
          look="primary"
          aria-label="Send"
          title="Send (Enter)"
          disabled={!canSend}
          onClick={() => send(false)}
          className="w-7 px-0!"
        >
          {isSending ? <Spinner /> : <ArrowUp />}
        </Button>
      </div>
    </div>
  );
}
