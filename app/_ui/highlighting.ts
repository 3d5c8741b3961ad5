import { i18n } from "@pierre/diffs";
import { getOrCreateWorkerPoolSingleton } from "@pierre/diffs/worker";
import { t } from "../_i18n/t.ts";
import { wording } from "../_i18n/wording.ts";

const theme = { light: "github-light-default", dark: "github-dark-default" } as const;

/** The themes' colours are made for a plain page. Their lightness is bounded here, to be read on a changed word too. */
const unsafeCSS = `
  :host {
    --diffs-bg: var(--color-page);
    --diffs-bg-separator-override: var(--color-panel);
    --diffs-modified-color-override: var(--color-accent);
    --diffs-fg-number-addition-override: var(--color-good);
    --diffs-fg-number-deletion-override: var(--color-bad);
  }
  [data-line] span {
    color: light-dark(
      oklch(from var(--diffs-token-light, var(--diffs-light)) min(l, 0.46) c h),
      oklch(from var(--diffs-token-dark, var(--diffs-dark)) max(l, 0.8) c h)
    );
  }
  [data-line] { --mix-dark: 85%; }
  [data-line][data-selected-line] { --mix-selection-light: 92%; --mix-selection-dark: 92%; }
  [data-column-number][data-selected-line] { color: var(--color-ink); }
  [data-no-newline] span { opacity: 1; color: var(--color-soft); margin-left: 1ch; }
  :focus-visible { outline: 2px solid var(--color-accent); outline-offset: -2px; }
`;

const mended = new WeakSet<ShadowRoot>();

/** The library's buttons have no names and take no keys, and it draws some only once a line is pointed at. */
export function makeAccessible({ shadowRoot: root }: HTMLElement) {
  if (!root || mended.has(root)) return;
  mended.add(root);
  const mend = () => {
    const selector = "[data-expand-button], [data-utility-button], [data-overflow=scroll] [data-code]";
    for (const one of root.querySelectorAll<HTMLElement>(`:is(${selector}):not([tabindex])`)) {
      const comments = "utilityButton" in one.dataset;
      // That one answers only a pointer. The keyboard has a key of its own for a comment.
      one.tabIndex = comments ? -1 : 0;
      if (!one.textContent) one.ariaLabel = comments ? t("Comment on this line") : t("Show more lines");
    }
  };
  mend();
  new MutationObserver(mend).observe(root, { childList: true, subtree: true });
  root.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (!target.matches("[data-expand-button]") || !["Enter", " "].includes((event as KeyboardEvent).key)) return;
    event.preventDefault();
    // The button is about to be drawn anew, or to go.
    root.host.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    target.click();
  });
}

export const CODE_OPTIONS = { theme, disableFileHeader: true, unsafeCSS, onPostRender: makeAccessible } as const;

export function diffOptions() {
  const { language } = wording();
  if (language !== "en") {
    const messages = {
      unmodifiedLines: t("{count} unmodified lines", { count: "{count}" }),
      expandAll: t("Show them all"),
      noNewlineAtEndOfFile: t("No newline at end of file"),
    };
    i18n.set({ locale: language, messages });
  }
  return { ...CODE_OPTIONS, diffIndicators: "classic", overflow: "wrap" } as const;
}

/** Highlighting on the page's own thread would hold up scrolling and typing. Lines show plain until then. */
export function highlightingPool() {
  return getOrCreateWorkerPoolSingleton({
    poolOptions: {
      workerFactory: () => new Worker(new URL("./highlighting-worker.ts", import.meta.url), { type: "module" }),
      poolSize: navigator.hardwareConcurrency > 4 ? 2 : 1,
    },
    highlighterOptions: { theme },
  });
}
