import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { io } from "socket.io-client";
import { commitAll, folderWith, root } from "../support/files.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { startGitServer } from "../support/servers.ts";
import { startServer } from "../support/stoa.ts";
import { playCommands } from "./echoes.ts";
import { runPeer } from "./peer.ts";
import { percentile } from "./process.ts";

/* Times Stoa's own work, with a scripted model that answers at once. docs/performance.md has the method. */

const STEPS = 500;
const COLD_STARTS = 10;
/** Other agents' command lines, for the rows side by side. */
const peers = process.argv.slice(2);

process.env.STOA_TEST_SCRATCH = folderWith();
const runtime = process.env.STOA_SANDBOX ?? "docker";
const docker = runtime === "docker" ? new Docker() : undefined;
const model = await startScriptedModel({ keepRequests: false, isStrict: false });
const server = await startServer({
  STOA_SANDBOX: runtime,
  STOA_MODEL: "scripted",
  OPENAI_BASE_URL: model.url,
  STOA_STEP_BUDGET: String(STEPS + 1),
});
const client = await server.admin();
const sample = folderWith();
cpSync(join(root, "samples", "split-bill"), sample, { recursive: true });
const forge = await startGitServer(commitAll(sample), "small");
const viewer = io(server.url, { path: "/api/socket", extraHeaders: { cookie: client.cookie } });

/** One turn in a new session, watched over a socket as a browser would. */
async function turn(project, commands) {
  const outcome = playCommands(model, commands);
  const sentAt = performance.now();
  const { id } = await client.mutate("sessions.start", { projectId: project.id, text: "Go" });
  viewer.emit("session.watch", { sessionId: id, after: 0 }, () => {});
  const ended = await new Promise((resolve) =>
    viewer.on("session.update", ({ events }) => events.filter(({ type }) => type === "turn.ended").forEach(resolve)),
  );
  viewer.off("session.update").emit("session.unwatch", id);
  const [container] = (await docker?.listContainers({ filters: { label: [`stoa.session=${id}`] } })) ?? [];
  await client.mutate("sessions.delete", { id });
  if (ended.reason !== "completed") throw new Error(`A turn went wrong: ${ended.message} ${ended.detail ?? ""}`);
  return { ...outcome(), sentAt, image: container?.Image };
}

/** As `docker run IMAGE true` does it, with no network. */
async function bareStart(Image) {
  const startedAt = performance.now();
  const container = await docker.createContainer({ Image, Entrypoint: ["true"], HostConfig: { NetworkMode: "none" } });
  await container.start();
  const ms = performance.now() - startedAt;
  await container.remove({ force: true });
  return ms;
}

const ms = (values, share = 0.5) => `${percentile(values, share).toFixed(1)} ms`;
const row = (label, ...cells) => console.log(label.padEnd(48) + cells.map((cell) => `${cell}`.padStart(12)).join(""));
const report = (label, values) => row(label, ms(values), ms(values, 0.95));
const reportSteps = (label, { gaps, firstTokens, extending }) =>
  row(
    label,
    ms(gaps),
    ms(gaps, 0.95),
    ms(gaps.slice(0, 50)),
    ms(gaps.slice(-50)),
    firstTokens,
    `${extending}/${STEPS}`,
  );
const echoes = (count) => Array(count).fill("");

try {
  if (!viewer.connected) await once(viewer, "connect");
  await client.mutate("sandbox.listPrivateAddress", { entry: forge.authority, listed: true });
  const small = await client.mutate("projects.create", { kind: "git", url: forge.repositoryUrl });
  console.log(`${runtime} runtime, Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
  // Not counted: it may have to build the image.
  const { image } = await turn(small, echoes(1));

  row(
    `From a reply to the next request, ${STEPS} echoes`,
    "median",
    "p95",
    "first 50",
    "last 50",
    "tokens",
    "extending",
  );
  reportSteps("  Stoa", await turn(small, echoes(STEPS)));
  for (const line of peers) {
    const outcome = playCommands(model, echoes(STEPS));
    await runPeer(line, sample, model.url);
    reportSteps(`  ${line}`, outcome());
  }

  console.log("Stoa, 100 steps");
  report("  each changes a file", (await turn(small, Array(100).fill("echo more >> notes.txt; "))).gaps);
  const files = Array.from({ length: 10_000 }, (_, i) => [`src/${i % 500}/${i}.js`, `export const n = ${i};\n`]);
  const large = await client.mutate("projects.create", { kind: "folder", path: folderWith(Object.fromEntries(files)) });
  report("  in a workspace of 10,000 files", (await turn(large, echoes(100))).gaps);

  console.log(`Cold starts, ${COLD_STARTS} of each`);
  const [cold, bare] = [[], []];
  while (cold.length < COLD_STARTS) {
    const { sentAt, firstResultAt } = await turn(small, echoes(1));
    cold.push(firstResultAt - sentAt);
    if (image) bare.push(await bareStart(image));
  }
  report("  from the first message to the first result", cold);
  if (image) report("  a bare container", bare);
} finally {
  viewer.close();
  await server.close(client);
  forge.close();
  model.close();
  rmSync(process.env.STOA_TEST_SCRATCH, { recursive: true, force: true });
}
