import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { io } from "socket.io-client";
import { commitAll, folderWith, root } from "../support/files.ts";
import { run, startScriptedModel } from "../support/scripted-model.ts";
import { startGitServer } from "../support/servers.ts";
import { startServer } from "../support/stoa.ts";

/* Times Stoa's own work, with a scripted model that answers at once. docs/performance.md has the method. */

const STEPS = 500;
const COLD_STARTS = 10;

process.env.STOA_TEST_SCRATCH = folderWith();
const runtime = process.env.STOA_SANDBOX ?? "docker";
const model = await startScriptedModel({ keepRequests: false });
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
async function turn(project, steps) {
  model.times.length = 0;
  model.play(...steps, { text: "Done." });
  const sentAt = performance.now();
  const { id } = await client.mutate("sessions.start", { projectId: project.id, text: "Go" });
  viewer.emit("session.watch", { sessionId: id, after: 0 }, () => {});
  const events = [];
  await new Promise((resolve) =>
    viewer.on("session.update", (update) => {
      events.push(...update.events);
      if (update.events.some(({ type }) => type === "turn.ended")) resolve();
    }),
  );
  viewer.off("session.update").emit("session.unwatch", id);
  await client.mutate("sessions.delete", { id });

  const ended = events.findLast(({ type }) => type === "turn.ended");
  const succeeded = events.filter(({ type, ok }) => type === "tool.finished" && ok).length;
  if (ended.reason !== "completed" || succeeded !== steps.length)
    throw new Error(`A turn went wrong: ${ended.message} ${ended.detail ?? ""}`);
  const gaps = model.times.slice(1).map(({ received }, i) => received - model.times[i].replied);
  return { gaps, toFirstResult: model.times[1].received - sentAt };
}

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share + 0.5)];
const report = (label, values) =>
  console.log(
    `${label.padEnd(58)}${[0.5, 0.95].map((share) => `${percentile(values, share).toFixed(1)} ms`.padStart(11)).join("")}`,
  );
const repeat = (count, step) => Array.from({ length: count }, (_, i) => step(i));

try {
  if (!viewer.connected) await once(viewer, "connect");
  await client.mutate("sandbox.listPrivateAddress", { entry: forge.authority, listed: true });
  const small = await client.mutate("projects.create", { kind: "git", url: forge.repositoryUrl });
  console.log(`${runtime} runtime, Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
  // Not counted: it may have to build the image.
  await turn(small, [run("true")]);

  console.log(
    `${"From the model's reply to the next request".padEnd(58)}${"median".padStart(11)}${"p95".padStart(11)}`,
  );
  const { gaps } = await turn(
    small,
    repeat(STEPS, (i) => run(`echo ${i}`)),
  );
  report(`  one echo a step, all ${STEPS} steps`, gaps);
  report("  steps 1 to 50", gaps.slice(0, 50));
  report(`  steps ${STEPS - 49} to ${STEPS}`, gaps.slice(-50));
  report(
    "  each step changes a file, 100 steps",
    (
      await turn(
        small,
        repeat(100, (i) => run(`echo ${i} >> notes.txt`)),
      )
    ).gaps,
  );
  const files = Object.fromEntries(repeat(10_000, (i) => [`src/${i % 500}/${i}.js`, `export const n = ${i};\n`]));
  const large = await client.mutate("projects.create", { kind: "folder", path: folderWith(files) });
  report(
    "  one echo a step, 10,000 files, 100 steps",
    (
      await turn(
        large,
        repeat(100, (i) => run(`echo ${i}`)),
      )
    ).gaps,
  );

  console.log("From the first message to the first tool result");
  const cold = [];
  while (cold.length < COLD_STARTS) cold.push((await turn(small, [run("echo hello")])).toFirstResult);
  report(`  new sandbox and a clone of 4 files, ${COLD_STARTS} sessions`, cold);
} finally {
  viewer.close();
  await server.close(client);
  forge.close();
  model.close();
  rmSync(process.env.STOA_TEST_SCRATCH, { recursive: true, force: true });
}
