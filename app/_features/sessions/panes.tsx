import { GitPullRequestArrow, Maximize2, Minimize2, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy, memo, Suspense, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { Button, IconButton } from "@/app/_ui/button.tsx";
import { Loading } from "@/app/_ui/states.tsx";
import { ChangesPane } from "../changes/changes-pane.tsx";
import type { Changes } from "../changes/use-changes.ts";
import { PreviewPane } from "../preview/preview-pane.tsx";
import { useMay } from "../sharing/access.ts";
import { keysOf, runCommand } from "../shell/commands.ts";
import { PANES, type Pane, type Place, READERS_PANES, useNavigation } from "./place.ts";

const FilesPane = memo(lazy(() => import("../files/files-pane.tsx")));
const ContextPane = memo(lazy(() => import("../context/context-pane.tsx")));

const labels = (): Record<Pane, string> => ({
  changes: t("Changes"),
  files: t("Files"),
  preview: t("Preview"),
  context: t("Context"),
});

type Props = {
  place: Place;
  changes: Changes;
  reviewSeq: number;
  isAwake: boolean;
  context: { lastSeq: number; isRunning: boolean; isCompacting: boolean };
  search?: { text: string };
  /** Absent in a drawer, which has one width. */
  isWidened?: boolean;
  onCloseSearch(): void;
  onClose(): void;
};

/** The right-hand pane. A tab that has been opened stays alive behind the others, with its scroll and its undo history. */
export function Panes({
  place,
  changes,
  reviewSeq,
  isAwake,
  context,
  search,
  isWidened,
  onCloseSearch,
  onClose,
}: Props) {
  const { go, openDialog } = useNavigation();
  const may = useMay();
  const offered = PANES.filter((pane) => may.drive || READERS_PANES.includes(pane));
  const [opened, setOpened] = useState([place.pane]);
  if (!opened.includes(place.pane)) setOpened([...opened, place.pane]);
  const count = changes.data?.files.length;
  const contents = {
    changes: <ChangesPane changes={changes} scope={place.scope} target={place.change} />,
    files: <FilesPane isShown={place.pane === "files"} target={place.file} {...{ reviewSeq, search, onCloseSearch }} />,
    preview: <PreviewPane isShown={place.pane === "preview"} isAwake={isAwake} />,
    context: <ContextPane isShown={place.pane === "context"} {...context} />,
  };
  return (
    <Tabs.Root
      value={place.pane}
      onValueChange={(pane) => go({ pane: pane as Pane })}
      className="group/panes flex h-full flex-col bg-page"
    >
      {/* Its line says that a whole pane has the keyboard, where a ring would frame half the window. */}
      <header className="@container flex h-11 shrink-0 items-center gap-0.5 border-b px-2 group-has-[[id^=pane-]:focus-visible]/panes:border-accent group-has-[[id^=pane-]:focus-visible]/panes:shadow-[inset_0_-1px_var(--color-accent)]">
        <Tabs.List aria-label={t("Panes")} className="mr-auto flex gap-0.5">
          {offered.map((pane) => (
            <Tabs.Trigger
              key={pane}
              value={pane}
              title={keysOf(pane)}
              aria-controls={`pane-${pane}`}
              className="flex h-7 items-center gap-1.5 whitespace-nowrap rounded-md @md:px-2.5 px-1.5 font-medium text-soft hover:text-ink aria-selected:bg-tint aria-selected:text-ink"
            >
              {labels()[pane]}
              {pane === "changes" && !!count && <span className="text-faint text-xs tabular-nums">{count}</span>}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {may.drive && (
          <Button small className="mr-1" onClick={() => openDialog({ kind: "ship" })}>
            <GitPullRequestArrow className="size-3.5!" />
            <span className="@max-md:sr-only">{t("Ship")}</span>
          </Button>
        )}
        {isWidened !== undefined && (
          <IconButton
            icon={isWidened ? Minimize2 : Maximize2}
            label={isWidened ? t("Show the conversation") : t("Widen the pane")}
            onClick={() => runCommand("widen")}
            className="*:size-3.5!"
          />
        )}
        <IconButton icon={X} label={t("Hide the pane")} onClick={onClose} />
      </header>
      <div className="relative min-h-0 grow">
        {opened
          .filter((pane) => offered.includes(pane))
          .map((pane) => (
            <div
              key={pane}
              role="tabpanel"
              inert={pane !== place.pane}
              className="@container absolute inset-0 flex flex-col inert:invisible inert:opacity-0"
            >
              <Suspense fallback={<Loading />}>{contents[pane]}</Suspense>
            </div>
          ))}
      </div>
    </Tabs.Root>
  );
}
