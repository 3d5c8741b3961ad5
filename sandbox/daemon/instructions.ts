import * as fs from "node:fs/promises";
import { join, relative } from "node:path";
import type { Params, Result } from "../protocol.ts";
import { isInside } from "./files.ts";
import type { Layout } from "./layout.ts";

const NAMES = [".hermes.md", "hermes.md", "agents.md", "claude.md", ".cursorrules"];
const MAX_FOUND = 50;

/** A link counts only if it leads to a document in the workspace, or a repository could have any file read out by it. */
export async function findInstructions(
  { workspace }: Layout,
  { folders }: Params["instructions.find"],
): Promise<Result<"instructions.find">> {
  const top = await fs.realpath(workspace);
  const paths: string[] = [];
  for (const folder of folders) {
    const listed = await fs.readdir(join(top, folder)).catch(() => []);
    for (const name of NAMES.flatMap((wanted) => listed.filter((one) => one.toLowerCase() === wanted))) {
      const real = await fs.realpath(join(top, folder, name)).catch(() => "");
      const isDocument = /(\.(md|mdc|markdown|txt)|rules)$/i.test(real);
      if (isDocument && isInside(top, real) && (await fs.stat(real)).isFile())
        paths.push(relative(top, join(top, folder, name)));
    }
  }
  return { paths: paths.slice(0, MAX_FOUND) };
}
