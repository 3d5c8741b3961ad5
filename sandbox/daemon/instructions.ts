import * as fs from "node:fs/promises";
import { join } from "node:path";
import { INHERITED_FILES, projectFilesIn } from "../project-files.ts";
import type { Params, Result } from "../protocol.ts";
import type { Layout } from "./layout.ts";

const MAX_FOUND = 50;

/** The top folder's files come after those that it inherits, so that the nearest has the last word. */
export async function findInstructions(
  { workspace }: Layout,
  { folders }: Params["instructions.find"],
): Promise<Result<"instructions.find">> {
  const top = await fs.realpath(workspace);
  const paths: string[] = [];
  for (const folder of [...(folders.includes("") ? await inheritedFolders(top) : []), ...folders])
    paths.push(...(await projectFilesIn(top, folder)));
  return { paths: paths.slice(0, MAX_FOUND) };
}

/** They form one chain, from the repository's root down to the workspace's parent. */
async function inheritedFolders(top: string, folder = INHERITED_FILES): Promise<string[]> {
  const listed = await fs.readdir(join(top, folder), { withFileTypes: true }).catch(() => []);
  const next = listed.find((entry) => entry.isDirectory());
  return [folder, ...(next ? await inheritedFolders(top, join(folder, next.name)) : [])];
}
