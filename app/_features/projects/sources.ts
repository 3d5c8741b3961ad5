import { useQuery } from "@tanstack/react-query";
import { FileArchive, Folder, FolderGit2, ScrollText, SquareDashed } from "lucide-react";
import type { Source } from "@/server/projects/source.ts";
import { useTRPC } from "../connection/trpc.ts";

export function useProjects() {
  return useQuery(useTRPC().projects.list.queryOptions());
}

export const SOURCE_ICONS = {
  git: FolderGit2,
  archive: FileArchive,
  folder: Folder,
  empty: SquareDashed,
  demo: ScrollText,
};

export function describeSource(source: Source): string {
  if (source.kind === "git") return source.branch ? `${source.url}, branch ${source.branch}` : source.url;
  if (source.kind === "archive") return source.fileName;
  if (source.kind === "folder") return `${source.path}, on the server`;
  return source.kind === "demo" ? "The sample repository" : "An empty workspace";
}
