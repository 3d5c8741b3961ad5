import { useStored } from "./browser-state.ts";

type Theme = "system" | "light" | "dark";

export function useTheme(): [Theme, (theme: Theme) => void] {
  const [stored, store] = useStored("theme");
  const set = (theme: Theme) => {
    document.documentElement.dataset.theme = theme;
    store(theme);
  };
  return [stored === "light" || stored === "dark" ? stored : "system", set];
}
