// Bundles the `stoa` bin and the sandbox's daemon into dist/. With --watch, again after each change.
import { rmSync } from "node:fs";
import { context } from "esbuild";

const shared = { bundle: true, platform: "node", target: "node20", outdir: "dist", logLevel: "warning" };
const bundles = [
  { ...shared, entryPoints: { stoa: "server/bin.ts" }, format: "esm", splitting: true, packages: "external" },
  // The daemon is sent down the channel at every start, with all that it imports.
  { ...shared, entryPoints: { daemon: "sandbox/daemon/main.ts" }, format: "cjs", minify: true },
];

const watch = process.argv.includes("--watch");
if (!watch) rmSync("dist", { recursive: true, force: true });
for (const options of bundles) {
  const bundle = await context(options);
  if (watch) await bundle.watch();
  else await bundle.rebuild().finally(() => bundle.dispose());
}
