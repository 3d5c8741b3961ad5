import fc from "fast-check";

// Property tests make the same inputs on every run. TEST_SEED tries others.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1), numRuns: 200 });
