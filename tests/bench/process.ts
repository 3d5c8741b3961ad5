import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";

/** What Linux says of a running process. */
export function figuresOf(pid) {
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const megabytes = (field) => Math.round(new RegExp(`${field}:\\s+(\\d+)`).exec(read("status"))[1] / 1024);
  const [user, system] = read("stat").split(" ").slice(13, 15);
  return {
    megabytes: megabytes("VmRSS"),
    peakMegabytes: megabytes("VmHWM"),
    cpuSeconds: (Number(user) + Number(system)) / 100,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    children: read(`task/${pid}/children`).split(" ").filter(Boolean).length,
  };
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];

export const machine = () => `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`;
