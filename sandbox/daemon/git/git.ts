import { spawn } from "node:child_process";
import { buffer, text } from "node:stream/consumers";
import { CallError } from "../../channel.ts";
import { decodeLossless } from "../../lossless.ts";
import type { Layout } from "../layout.ts";

type GitOptions = { cwd: string; env: Record<string, string>; input?: Buffer | string; signal?: AbortSignal };

/** Points git at the checkpoint store, with none of the configuration that the workspace or its home may hold. */
export function storeEnv(layout: Layout, workTree = layout.workspace): Record<string, string> {
  return {
    PATH: process.env.PATH ?? "",
    LC_ALL: "C.UTF-8",
    GIT_DIR: layout.checkpoints,
    GIT_WORK_TREE: workTree,
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

export function spawnGit(args: string[], { cwd, env, input, signal }: GitOptions) {
  const child = spawn("git", args, { cwd, env: env as NodeJS.ProcessEnv, signal, killSignal: "SIGKILL" });
  child.stdin.on("error", () => {}).end(input);
  const exited = new Promise<number | null>((resolve, reject) => {
    child.once("close", resolve);
    child.once("error", (error) => (signal?.aborted ? resolve(null) : reject(new Error(`git: ${error.message}`))));
  });
  // The caller awaits this only after it has read the output.
  exited.catch(() => {});
  return { child, exited };
}

export async function git(args: string[], options: GitOptions): Promise<string> {
  const { child, exited } = spawnGit(args, options);
  const [stdout, stderr, code] = await Promise.all([buffer(child.stdout), text(child.stderr), exited]);
  if (code !== 0)
    throw new CallError(
      "git",
      `git ${args.find((arg) => /^\w[\w-]*$/.test(arg))} failed: ${stderr.trim().slice(-1000)}`,
    );
  return decodeLossless(stdout);
}

export function splitNul(output: string): string[] {
  return output.split("\0").slice(0, -1);
}
