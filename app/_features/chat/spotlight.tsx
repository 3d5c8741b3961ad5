import { type ReactNode, use, useEffect, useRef } from "react";
import { FocusedStep } from "./session-id.ts";

/** Brings a message into view, and tints it, when a link has led to it. Otherwise it takes no part in the layout. */
export function Spotlight({ seq, children }: { seq: number; children: ReactNode }) {
  const step = use(FocusedStep);
  const focus = step?.seq === seq ? step : undefined;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (focus) element.current?.scrollIntoView({ block: "center" });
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
