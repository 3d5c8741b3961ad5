// Runs a TypeScript program from tests/, such as the benchmark, against a fresh build.
import { handOver, root, setUp } from "./stages.js";

await setUp();
const { build } = await import("esbuild");
// Two folders below the root, like its source, which finds the root that way.
const outfile = "node_modules/.cache/stoa-tool.mjs";
await build({
  absWorkingDir: root,
  entryPoints: [process.argv[2]],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
handOver([outfile]);
