import { useQuery } from "@tanstack/react-query";
import { Select } from "@/app/_ui/field.tsx";
import type { Kind } from "@/server/sessions/search/entries.ts";
import { useTRPC } from "../connection/trpc.ts";

const KINDS: Record<Kind | "", string> = {
  "": "Everything",
  user: "People's messages",
  assistant: "The agent's replies",
  call: "Tool calls",
  result: "Tool results",
};
const OWNERS = { "": "Anyone's sessions", me: "My sessions" };
const DAYS = {
  "": "Any time",
  "1d": "The last day",
  "7d": "The last week",
  "30d": "The last month",
  "365d": "The last year",
};

/** All of it is kept in the URL. An empty string filters nothing. */
export type Filters = { kind: Kind | ""; project: string; owner: keyof typeof OWNERS; within: keyof typeof DAYS };

export const NO_FILTERS: Filters = { kind: "", project: "", owner: "", within: "" };

export function filtersIn(url: URLSearchParams): Filters {
  const oneOf = <Key extends string>(name: string, options: Record<Key | "", string>) =>
    (Object.keys(options) as Key[]).find((key) => key === url.get(name)) ?? "";
  return {
    ...{ kind: oneOf("kind", KINDS), owner: oneOf("owner", OWNERS), within: oneOf("within", DAYS) },
    project: url.get("project") ?? "",
  };
}

export function FilterBar({ filters, onChange }: { filters: Filters; onChange(filters: Filters): void }) {
  const projects = useQuery(useTRPC().projects.list.queryOptions()).data ?? [];
  const names = {
    "": "All projects",
    // A link can name a project that is not in this person's list.
    ...(filters.project && { [filters.project]: "Another project" }),
    ...Object.fromEntries(projects.map(({ id, name }) => [id, name])),
  };
  const select = (name: keyof Filters, label: string, options: Record<string, string>) => (
    <Select
      aria-label={label}
      options={options}
      value={filters[name]}
      onChange={({ target }) => onChange({ ...filters, [name]: target.value })}
    />
  );
  return (
    <div className="grid grid-cols-2 gap-2 sm:grid-cols-4">
      {select("kind", "What to search", KINDS)}
      {select("project", "Project", names)}
      {select("owner", "Whose sessions", OWNERS)}
      {select("within", "When", DAYS)}
    </div>
  );
}
