import type { ReactNode } from "react";

/** A person's text is no Markdown: a `*` or a `#` in it is meant as typed. Only what they marked as code is set apart. */
export function TypedText({ text }: { text: string }) {
  const parts: ReactNode[] = [];
  const lines = text.split(/\r?\n/);
  let [from, opened] = [0, undefined as { at: number; fence: string } | undefined];
  const addWords = (to: number) => parts.push(<Words key={from} text={lines.slice(from, to).join("\n")} />);
  for (const [at, line] of lines.entries()) {
    if (!opened) {
      const fence = /^(`{3,})[\w+#-]*$/.exec(line)?.[1];
      opened = fence ? { at, fence } : undefined;
    } else if (line === opened.fence) {
      addWords(opened.at);
      parts.push(
        <code key={at} className="my-1 block rounded-md bg-page px-2 py-1 text-xs leading-5">
          {lines.slice(opened.at + 1, at).join("\n")}
        </code>,
      );
      [from, opened] = [at + 1, undefined];
    }
  }
  addWords(lines.length);
  return parts;
}

function Words({ text }: { text: string }) {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) =>
    at % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: a message never changes
      <code key={at} className="rounded bg-page px-1 py-0.5 text-[0.875em]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
