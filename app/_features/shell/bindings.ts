import { useEffect, useEffectEvent } from "react";

/** Every shortcut. Each is pressed with Ctrl, or with Command on a Mac. */
const BINDINGS = {
  palette: { key: "k", shift: false },
  newSession: { key: "o", shift: true },
  toggleChanges: { key: "g", shift: true },
  stop: { key: ".", shift: false },
};

export type Binding = keyof typeof BINDINGS;

const isMac = () => /Mac|iPhone|iPad/.test(navigator.userAgent);

export function keysOf(binding: Binding): string {
  const { key, shift } = BINDINGS[binding];
  return isMac() ? `⌘${shift ? "⇧" : ""}${key.toUpperCase()}` : `Ctrl+${shift ? "Shift+" : ""}${key.toUpperCase()}`;
}

/** Does what the shortcut does, for the palette. */
export function trigger(binding: Binding) {
  dispatchEvent(new Event(`stoa:${binding}`));
}

export function useBinding(binding: Binding, action: () => void) {
  const act = useEffectEvent(action);
  useEffect(() => {
    const { key, shift } = BINDINGS[binding];
    const onTrigger = () => act();
    const onKey = (event: KeyboardEvent) => {
      if (
        event.key?.toLowerCase() !== key ||
        event.shiftKey !== shift ||
        event.altKey ||
        !(isMac() ? event.metaKey : event.ctrlKey)
      )
        return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", onKey);
    addEventListener(`stoa:${binding}`, onTrigger);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener(`stoa:${binding}`, onTrigger);
    };
  }, [binding]);
}
