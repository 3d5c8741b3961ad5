import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, foldGutter, indentOnInput, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, StateEffect, Transaction } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { diffLines } from "diff";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { t } from "@/app/_i18n/t.ts";
import { editorPhrases } from "./editor-phrases.ts";
import { editorTheme } from "./editor-theme.ts";
import { nameOf } from "./paths.ts";

export type Selected = { from: number; to: number; isEmpty: boolean };

type Props = {
  path: string;
  text: string;
  readOnly: boolean;
  /** Each new one takes the focus, and goes to its line. */
  target?: { line?: number };
  onChange(text: string): void;
  onSave(): void;
  onSelect(lines: Selected): void;
};

const fromOutside = Annotation.define<boolean>();
const permission = new Compartment();

export function Editor({ path, text, readOnly, target, onChange, onSave, onSelect }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  /** Texts that were typed and that React has yet to hand back. Those are no news, however late they come. */
  const typed = useRef<string[]>([]);
  /** Tab indents here, so whoever meant to move on is told how. */
  const [hasTabbed, setTabbed] = useState(false);
  const [changed, save, select, firstText] = [
    useEffectEvent(onChange),
    useEffectEvent(onSave),
    useEffectEvent(onSelect),
    useEffectEvent(() => text),
  ];

  // biome-ignore lint/correctness/useExhaustiveDependencies: the rest are effect events
  useEffect(() => {
    const doc = firstText();
    const onUpdate = EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
      if (docChanged && !transactions.some((one) => one.annotation(fromOutside))) {
        typed.current.push(state.sliceDoc());
        changed(typed.current.at(-1) as string);
      }
      const { from, to, empty } = state.selection.main;
      if (selectionSet)
        select({
          from: state.doc.lineAt(from).number,
          to: state.doc.lineAt(Math.max(from, to - 1)).number,
          isEmpty: empty,
        });
    });
    const saveKey = {
      key: "Mod-s",
      run() {
        save();
        return true;
      },
    };
    const editor = new EditorView({
      doc,
      parent: parent.current as HTMLElement,
      extensions: [
        // A lone carriage return is a character of its line, and stays one.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
        EditorState.allowMultipleSelections.of(true),
        EditorView.contentAttributes.of({
          "aria-label": t("Contents of {path}", { path }),
          "aria-description": t("Esc, then Tab, leaves the editor"),
          "data-keeps-escape": "",
          tabindex: "0",
        }),
        indentUnit.of(/^\t/m.test(doc) ? "\t" : (/^(?: {2}| {4})(?=[^\s*])/m.exec(doc)?.[0] ?? "  ")),
        permission.of([]),
        /\.(md|txt|rst)$/i.test(path) || innerWidth < 640 ? EditorView.lineWrapping : [],
        [
          lineNumbers(),
          foldGutter(),
          highlightActiveLine(),
          highlightActiveLineGutter(),
          highlightSpecialChars(),
          drawSelection(),
        ],
        [history(), indentOnInput(), bracketMatching(), closeBrackets(), autocompletion({ activateOnTyping: false })],
        [search({ top: true }), highlightSelectionMatches(), editorTheme, editorPhrases(), onUpdate],
        keymap.of([
          saveKey,
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...searchKeymap,
          ...historyKeymap,
          indentWithTab,
        ]),
      ],
    });
    view.current = editor;
    LanguageDescription.matchFilename(languages, nameOf(path))
      ?.load()
      .then(
        (language) => view.current === editor && editor.dispatch({ effects: StateEffect.appendConfig.of(language) }),
      )
      .catch(() => {});
    return () => {
      view.current = undefined;
      editor.destroy();
    };
  }, [path]);

  useEffect(
    () => view.current?.dispatch({ effects: permission.reconfigure(EditorState.readOnly.of(readOnly)) }),
    [readOnly],
  );

  // Only the lines that differ are replaced, so the cursor and the scroll stay where they are.
  useEffect(() => {
    const echo = typed.current.lastIndexOf(text);
    typed.current = echo < 0 ? [] : typed.current.slice(echo + 1);
    const shown = view.current?.state.sliceDoc();
    if (echo >= 0 || shown === undefined || shown === text) return;
    const changes: { from: number; to?: number; insert?: string }[] = [];
    let at = 0;
    const parts = diffLines(shown, text, { timeout: 200 });
    for (const { added, removed, value } of parts ?? []) {
      if (added) changes.push({ from: at, insert: value });
      if (removed) changes.push({ from: at, to: at + value.length });
      if (!added) at += value.length;
    }
    view.current?.dispatch({
      changes: parts ? changes : { from: 0, to: shown.length, insert: text },
      // Undo is for the person's own typing, and must not take back the agent's work unseen.
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => {
    if (!target) return;
    const timer = setTimeout(() => {
      const editor = view.current;
      if (!editor) return;
      if (!matchMedia("(pointer: coarse)").matches) editor.focus();
      if (!target.line) return;
      const { from } = editor.state.doc.line(Math.min(target.line, editor.state.doc.lines));
      editor.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    });
    return () => clearTimeout(timer);
  }, [target]);

  return (
    <div className="group/editor relative min-h-0 grow">
      <div ref={parent} className="h-full" onKeyDownCapture={({ key }) => setTabbed(key === "Tab")} />
      {hasTabbed && (
        <p className="pointer-events-none absolute right-3 bottom-2 hidden rounded-md border bg-raised px-2 py-0.5 text-faint text-xs group-has-[.cm-content:focus]/editor:block">
          {t("Esc, then Tab, leaves the editor")}
        </p>
      )}
    </div>
  );
}
