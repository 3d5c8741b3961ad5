import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const token = (name: string) => `var(--color-${name})`;
const wash = (name: string, share: number) => `color-mix(in srgb, ${token(name)} ${share}%, transparent)`;

/** The colours of the diff's highlighting, so that code looks the same in both. */
const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.operator, tags.modifier, tags.deleted], color: "light-dark(#cf222e, #ff7b72)" },
  { tag: [tags.string, tags.regexp, tags.url, tags.link], color: "light-dark(#0a3069, #a5d6ff)" },
  {
    tag: [tags.literal, tags.atom, tags.attributeName, tags.self, tags.heading],
    color: "light-dark(#0550ae, #79c0ff)",
  },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "light-dark(#8250df, #d2a8ff)" },
  { tag: [tags.typeName, tags.className, tags.namespace], color: "light-dark(#953800, #ffa657)" },
  { tag: [tags.tagName, tags.inserted], color: "light-dark(#116329, #7ee787)" },
  { tag: [tags.comment, tags.meta], color: token("faint") },
  { tag: tags.strong, fontWeight: "600" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const control = {
  border: `1px solid ${token("edge")}`,
  borderRadius: "6px",
  background: token("raised"),
  fontSize: "12px",
};

const frame = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px", color: token("ink") },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "20px" },
  ".cm-cursor": { borderLeftColor: token("ink") },
  ".cm-gutters": { background: token("page"), color: token("faint"), border: "none", paddingLeft: "6px" },
  ".cm-activeLine": { background: wash("ink", 4) },
  ".cm-activeLineGutter": { background: "none", color: token("ink") },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: wash("accent", 24),
  },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: wash("accent", 14) },
  ".cm-searchMatch": { background: wash("warn", 25) },
  ".cm-searchMatch-selected": { outline: `1px solid ${token("warn")}` },
  ".cm-foldPlaceholder": { ...control, color: token("faint") },
  ".cm-panels, .cm-tooltip": { background: token("panel"), color: token("ink"), borderColor: token("line") },
  ".cm-panels.cm-panels-top": { borderColor: token("line"), zIndex: "5" },
  ".cm-textfield, .cm-button, .cm-button:active": control,
  ".cm-panel.cm-search label": { display: "inline-flex", alignItems: "center", gap: "2px", fontSize: "12px" },
});

export const editorTheme = [frame, syntaxHighlighting(highlighting)];
