import { Channel, type Incoming } from "../channel.ts";
import type { Method, Params, Result } from "../protocol.ts";
import { Checkpoints } from "./checkpoints.ts";
import { readFile, restoreFile, writeFile } from "./files.ts";
import { Jobs } from "./jobs.ts";
import { createLayout } from "./layout.ts";
import { endAllProcesses } from "./processes.ts";
import { listenAsProxy } from "./proxy.ts";
import { searchContent, searchFiles } from "./search.ts";
import { Shells } from "./shells.ts";
import { runCommand } from "./terminal.ts";
import { cloneWorkspace, describeWorkspace, unpackWorkspace } from "./workspace.ts";

/** A call whose result is empty need not return one. */
type Returned<M extends Method> = Result<M> extends Record<string, never> ? unknown : Result<M> | Promise<Result<M>>;
type Handlers = { [M in Exclude<Method, "hello">]: (params: Params[M], call: Incoming) => Returned<M> };

// An agent that runs `pkill node` to stop its dev server must not take the daemon down with it.
process.title = "stoa-daemon";
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});

let handlers: Handlers | undefined;

async function hello({ root, confined, proxyPort }: Params["hello"]): Promise<Result<"hello">> {
  const layout = createLayout(root, confined, await listenAsProxy(channel, proxyPort));
  const checkpoints = new Checkpoints(layout);
  const shells = new Shells(layout);
  const jobs = new Jobs(shells);
  handlers = {
    "workspace.unpack": (params, call) => unpackWorkspace(layout, params, call),
    "workspace.clone": (params, call) => cloneWorkspace(layout, params, call),
    "workspace.describe": () => describeWorkspace(layout),
    "shell.run": (params, call) => runCommand(shells, jobs, params, call),
    "job.start": (params) => jobs.start(params),
    "job.list": () => ({ jobs: jobs.list() }),
    "job.read": (params, call) => jobs.read(params, call),
    "job.write": (params) => jobs.write(params),
    "job.kill": ({ id }) => jobs.kill(id),
    "file.read": (params, call) => readFile(layout, params, call),
    "file.write": (params, call) => writeFile(layout, params, call),
    "file.restore": (params, call) => restoreFile(layout, params, call),
    "search.content": (params, call) => searchContent(layout, params, call),
    "search.files": (params, call) => searchFiles(layout, params, call),
    "checkpoint.take": (params) => checkpoints.take(params),
    "checkpoint.objects": (params, call) => checkpoints.sendObjects(params, call),
  };
  return { workspace: layout.workspace, hasBaseline: checkpoints.hasBaseline() };
}

const channel = new Channel("daemon", process.stdin, process.stdout, (method, params, call) => {
  if (method === "hello") return hello(params as Params["hello"]);
  const handler = handlers?.[method as keyof Handlers];
  if (!handler) throw new Error(`The daemon has no call named ${method}`);
  return handler(params as never, call);
});

// The server has gone, or has put the sandbox to sleep.
void channel.closed.then(endAllProcesses).finally(() => process.exit(0));
