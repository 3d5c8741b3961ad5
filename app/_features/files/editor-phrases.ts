import { EditorState } from "@codemirror/state";
import { t } from "@/app/_i18n/t.ts";

/** CodeMirror's own words, chiefly those of its search panel. */
export function editorPhrases() {
  return EditorState.phrases.of({
    Find: t("Find"),
    Replace: t("Replace"),
    next: t("next"),
    previous: t("previous"),
    all: t("all"),
    "match case": t("match case"),
    regexp: t("regexp"),
    "by word": t("by word"),
    replace: t("replace"),
    "replace all": t("replace all"),
    close: t("close"),
    "Go to line": t("Go to line"),
    go: t("go"),
    "Fold line": t("Fold line"),
    "Unfold line": t("Unfold line"),
    unfold: t("unfold"),
    Completions: t("Completions"),
  });
}
