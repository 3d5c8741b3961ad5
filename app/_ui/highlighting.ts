import { getOrCreateWorkerPoolSingleton } from "@pierre/diffs/worker";

const theme = { light: "github-light-default", dark: "github-dark-default" } as const;

export const CODE_OPTIONS = {
  theme,
  disableFileHeader: true,
  unsafeCSS: ":host { --diffs-bg: var(--color-page); --diffs-bg-separator-override: var(--color-panel); }",
} as const;

export const DIFF_OPTIONS = { ...CODE_OPTIONS, diffIndicators: "classic", overflow: "wrap" } as const;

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
