import { join } from "node:path";
import { packagePath } from "../package-root.ts";
import { BubblewrapRuntime } from "../workspace/runtimes/bubblewrap.ts";
import { DockerRuntime } from "../workspace/runtimes/docker.ts";
import { HostRuntime } from "../workspace/runtimes/host.ts";
import { kubernetesFrom } from "../workspace/runtimes/kubernetes/settings.ts";
import { Marked } from "../workspace/runtimes/marked.ts";
import { Runtimes } from "../workspace/runtimes/runtimes.ts";
import type { Ground } from "./ground.ts";

export function createRuntimes({ environment, home, secrets, settings }: Ground) {
  const installation = secrets.derive("installation").toString("hex", 0, 8);
  const docker = new DockerRuntime({
    installation,
    image: environment.STOA_SANDBOX_IMAGE,
    baseImage: environment.STOA_SANDBOX_BASE_IMAGE,
    memoryMb: environment.STOA_SANDBOX_MEMORY_MB,
    cpus: environment.STOA_SANDBOX_CPUS,
  });
  const folder = join(home, "sandboxes");
  const all = [
    new Marked(docker, settings),
    new BubblewrapRuntime(folder, [environment.STOA_SECRET_KEY_FILE ?? [], home, packagePath()].flat()),
    new HostRuntime(folder),
    new Marked(kubernetesFrom(environment, installation), settings),
  ];
  return new Runtimes(all, settings, environment.STOA_SANDBOX);
}
