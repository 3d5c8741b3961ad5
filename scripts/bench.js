import { handOver, root, setUp } from "./stages.js";

await setUp();
const { build } = await import("esbuild");
// Two folders below the root, like its source, which finds the root that way.
const outfile = "node_modules/.cache/stoa-bench.mjs";
await build({
  absWorkingDir: root,
  entryPoints: ["tests/bench/bench.ts"],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
handOver([outfile, ...process.argv.slice(2)]);
