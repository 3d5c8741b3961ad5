// Pages reload as they change. The server is bundled again and restarted when its source changes.
import { fork } from "node:child_process";
import { once } from "node:events";
import { buildServer, handOver, install, root } from "./stages.js";

await install();
await buildServer();
const bundler = fork("scripts/bundle.js", ["--watch"], { cwd: root });
process.on("exit", () => bundler.kill());
// The watcher's first build writes every bundle again, and each would restart a server that had begun.
await once(bundler, "message");
handOver(["--watch-path=dist", "--watch-preserve-output", "dist/stoa.js", "serve", "--dev", ...process.argv.slice(2)]);
