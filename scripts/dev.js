// Pages reload as they change. The server is bundled again and restarted when its source changes.
import { spawn } from "node:child_process";
import { buildServer, handOver, install, root } from "./stages.js";

await install();
await buildServer();
const bundler = spawn(process.execPath, ["scripts/bundle.js", "--watch"], { cwd: root, stdio: "inherit" });
process.on("exit", () => bundler.kill());
handOver(["--watch-path=dist", "--watch-preserve-output", "dist/stoa.js", "serve", "--dev", ...process.argv.slice(2)]);
