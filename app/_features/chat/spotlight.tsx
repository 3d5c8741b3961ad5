import { type ReactNode, use, useEffect, useRef } from "react";
import { isFocused } from "../search/focus.ts";
import { highlight } from "../search/highlight.ts";
import { FocusedStep } from "./session-id.ts";

/** `call` is the id of the call that this stands for, as a question does. */
type Props = { seq: number; call?: string; children: ReactNode };

/** Brings a message into view, and tints it, when a link has led to it. Otherwise it takes no part in the layout. */
export function Spotlight({ seq, call, children }: Props) {
  const step = use(FocusedStep);
  const focus = isFocused(step, seq, call) ? step : undefined;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!focus || !element.current) return;
    if (focus.hit) return highlight(element.current, focus.hit);
    element.current.scrollIntoView({ block: "center" });
  }, [focus]);
  return (
    <div
      ref={element}
      aria-current={focus && "location"}
      className={focus ? "-mx-1.5 grid grid-cols-1 rounded-md bg-accent/8 px-1.5" : "contents"}
    >
      {children}
    </div>
  );
}
