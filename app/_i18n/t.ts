import { createElement, Fragment, type ReactNode } from "react";
import { wording } from "./wording.ts";

type Names<Text> = Text extends `${string}{${infer Name}}${infer Rest}` ? Name | Names<Rest> : never;
type Values<Name extends string> = [Name] extends [never] ? [] : [Record<Name, string | number>];

/** Splitting on this leaves the placeholders' names at the odd indexes. */
export const PLACEHOLDER = /\{(\w+)\}/g;

function lookUp(key: string) {
  const { strings } = wording();
  return Object.hasOwn(strings, key) ? strings[key] : undefined;
}

export function fill(text: string, values: Record<string, string | number> = {}) {
  return text.replace(PLACEHOLDER, (whole, name: string) => String(values[name] ?? whole));
}

/**
 * `text` in the reader's language: `t("Delete {name}?", { name })`. It must be a literal, so that the test of the
 * catalogue can find it, and the call must be in a function, since modules load before the language is known.
 */
export function t<Text extends string>(text: Text, ...[values]: Values<Names<Text>>): string {
  return fill(lookUp(text) ?? text, values);
}

/** `t.plural(n, "{count} file", "{count} files")`. Chinese has one form, whose key is `other`. */
t.plural = <Text extends string>(
  count: number,
  one: string,
  other: Text,
  ...[values]: Values<Exclude<Names<Text>, "count">>
): string =>
  fill(lookUp(other) ?? (count === 1 ? one : other), { ...values, count: count.toLocaleString(wording().language) });

/** `t.rich("Run {command} first.", { command: <Code>stoa doctor</Code> })`. */
t.rich = <Text extends string>(text: Text, values: Record<Names<Text>, ReactNode>): ReactNode => {
  const parts = (lookUp(text) ?? text).split(PLACEHOLDER);
  return createElement(Fragment, null, ...parts.map((part, at) => (at % 2 ? values[part as Names<Text>] : part)));
};

/** For English with two meanings: `t.as("state", "Open")`, whose key is `Open|state`. */
t.as = <Text extends string>(context: string, text: Text, ...[values]: Values<Names<Text>>): string =>
  fill(lookUp(`${text}|${context}`) ?? text, values);
