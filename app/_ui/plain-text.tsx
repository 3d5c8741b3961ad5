import { scrollable } from "./focus.ts";

/** Text exactly as it is, in a box that scrolls. */
export function PlainText({ text }: { text: string }) {
  return (
    <pre
      ref={scrollable}
      className="wrap-anywhere max-h-72 overflow-y-auto whitespace-pre-wrap rounded-lg border bg-panel px-3 py-2 text-xs"
    >
      {text}
    </pre>
  );
}
