import { handOver, setUp } from "./stages.js";

await setUp();
handOver(["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)]);
