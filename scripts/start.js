import { setUp } from "./stages.js";

await setUp();
// The server runs in this very process.
process.argv.splice(2, 0, "serve");
await import("../dist/stoa.js");
