import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Each command carries this variable, so that children which left its process group can still be found. */
export const MARKER = "STOA_COMMAND";
const GRACE_MS = 1000;
const IS_LINUX = process.platform === "linux";

const daemonTag = `${process.pid}.${Date.now().toString(36)}.`;
const groups = new Set<number>();
/** The shells that were started ahead of need, and still wait for a command. */
export const spares = new Set<number>();
let commandCount = 0;

export type Family = { pid: number; marker: string };

/** Whoever started a program. `tell` adds a line to the program's output, which says why the daemon is ending it. */
type Owner = { pid: number; isTerminal?: boolean; tell(reason: string): void };

/** By marker. Each owner removes itself. */
export const owners = new Map<string, Owner>();

export function newMarker() {
  return `${daemonTag}${++commandCount}.`;
}

export function track(pid: number) {
  groups.add(pid);
}

export function isTracked(pid: number) {
  return groups.has(pid);
}

/** The marker in a process's environment, if one of this daemon's commands gave it. */
export function markerIn(environ: string) {
  const start = environ.indexOf(`${MARKER}=${daemonTag}`);
  return start < 0 ? undefined : environ.slice(start + MARKER.length + 1).split("\0", 1)[0];
}

/** Whether any process is left in the command's own group. */
export function groupIsAlive(pid: number) {
  if (signal(-pid, 0) && (!IS_LINUX || processes("stat", (stat) => livingGroup(stat) === pid).length > 0)) return true;
  groups.delete(pid);
  return false;
}

/** Ends a command and all that it started: politely, then by force. */
export async function endFamily({ pid, marker }: Family, politely: NodeJS.Signals = "SIGTERM") {
  // Once a group is known to be gone, its number may be someone else's.
  await end(groups.has(pid) ? [pid] : [], marker, politely);
}

export async function endAllProcesses() {
  await end([...groups], daemonTag, "SIGTERM");
}

/** Every living process that came from one of this daemon's commands or terminals. */
export function startedProcesses(): number[] {
  return marked(daemonTag).filter((pid) => !spares.has(pid));
}

export function marked(marker: string) {
  return IS_LINUX ? processes("environ", (environ) => environ.includes(`${MARKER}=${marker}`)) : [];
}

async function end(leaders: number[], marker: string, politely: NodeJS.Signals) {
  const send = (name: NodeJS.Signals | 0) => {
    const targets = [...leaders.filter(groupIsAlive).map((pid) => -pid), ...marked(marker)];
    return targets.filter((pid) => signal(pid, name)).length > 0;
  };
  for (const name of [politely, "SIGKILL"] as const) {
    const deadline = Date.now() + GRACE_MS;
    let alive = send(name);
    while (alive && Date.now() < deadline) {
      await sleep(10);
      alive = send(name === "SIGKILL" ? name : 0);
    }
    if (!alive) break;
  }
  for (const pid of leaders) groups.delete(pid);
}

export function signal(pid: number, name: NodeJS.Signals | 0) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** A process that has ended stays in its group until it is reaped, which some machines are slow to do. */
function livingGroup(stat: string) {
  const [state, _parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return state === "Z" ? undefined : Number(group);
}

function processes(file: "stat" | "environ", matches: (content: string) => boolean): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => {
      try {
        return pid > 0 && matches(readFileSync(`/proc/${pid}/${file}`, "latin1"));
      } catch {
        return false;
      }
    });
}
