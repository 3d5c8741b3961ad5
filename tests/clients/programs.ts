import { execFileSync } from "node:child_process";
import { chmodSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { folderWith, root } from "../support/files.ts";
import { findProgram, onPath } from "../support/global-setup.ts";

/** Where the sandbox sees the clients that are not installed under /usr. */
const MOUNTS = "/opt/clients";
export const NODE_MODULES = `${MOUNTS}/node_modules`;

function outputOf(program, ...args) {
  try {
    return execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return undefined;
  }
}

/**
 * Finds the clients on this machine. `commands` says how to run each in a sandbox. `folder` holds a `bwrap` that also
 * mounts their folders, read-only, as an image would have them. Put it first on PATH.
 */
export function findClients() {
  const mounts = { [NODE_MODULES]: join(root, "node_modules") };
  const commands = {};
  const paths = {
    ...Object.fromEntries(
      ["npm", "pnpm", "yarn", "uv", "go", "mvn", "gradle"].map((name) => [name, findProgram(onPath([name]))]),
    ),
    cargo: outputOf("rustup", "which", "cargo") ?? findProgram(onPath(["cargo"])),
  };
  for (const [name, path] of Object.entries(paths)) {
    if (!path) continue;
    const program = realpathSync(path);
    // uv is one file. Each of the others lies in the bin folder of its installation.
    const installation = name === "uv" ? program : dirname(dirname(program));
    const isVisible = program.startsWith("/usr/");
    if (!isVisible) mounts[`${MOUNTS}/${name}`] = installation;
    commands[name] = isVisible ? program : join(MOUNTS, name, relative(installation, program));
  }
  const pip = outputOf("python3", "-c", "import pip; print(pip.__path__[0])");
  if (pip) {
    mounts[`${MOUNTS}/python/pip`] = pip;
    commands.pip = `PYTHONPATH=${MOUNTS}/python python3 -m pip`;
  }

  const binds = Object.entries(mounts).map(([inside, outside]) => `--ro-bind '${outside}' ${inside}`);
  const bwrap = findProgram(onPath(["bwrap"]));
  if (!bwrap) throw new Error("The clients run under bubblewrap, which is not on PATH.");
  const folder = folderWith({ bwrap: `#!/bin/sh\nexec '${bwrap}' ${binds.join(" ")} "$@"\n` });
  chmodSync(join(folder, "bwrap"), 0o755);
  return { commands, folder };
}
