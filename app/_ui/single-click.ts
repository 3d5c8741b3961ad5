import { useEffect } from "react";

/**
 * Makes a double click on any button act once. The second click would otherwise repeat the action, or land on whatever
 * has moved under the pointer, such as the next hunk's Reject. A button that only folds or unfolds is left alone.
 */
export function useSingleClicks() {
  useEffect(() => {
    const dropRepeat = (event: MouseEvent) => {
      if (event.detail < 2 || !(event.target as Element).closest?.("button:not([aria-expanded])")) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("click", dropRepeat, { capture: true });
    return () => removeEventListener("click", dropRepeat, { capture: true });
  }, []);
}
