import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { planBatches } from "../../server/agent/batching.ts";
import { runTurn } from "../../server/agent/loop.ts";
import { recover } from "../../server/agent/recovery.ts";
import { BUILT_IN_TOOLS } from "../../server/tools/built-in.ts";
import { ToolRegistry } from "../../server/tools/registry.ts";
import { faultIn } from "../support/scripted-model.ts";

test("batches keep the calls' order, and a call that writes is always alone", () => {
  fc.assert(
    fc.property(fc.array(fc.boolean()), (kinds) => {
      const calls = kinds.map((readOnly, id) => ({ id, readOnly }));
      const batches = planBatches(calls, (call) => call.readOnly);
      expect(batches.flat()).toEqual(calls);
      expect(batches.every((batch) => batch.length === 1 || batch.every((call) => call.readOnly))).toBe(true);
    }),
  );
});

test("reads overlap, writes do not, and each call is yielded before it runs", async () => {
  const replies = [["read1", "read2", "write1", "write2", "read3"].map((id) => ({ id })), []];
  const trace = [];
  const turn = runTurn({
    signal: new AbortController().signal,
    budget: 5,
    beginStep: async () => {},
    reply: async () => ({ ok: true, reply: { text: "", finish: "stop", calls: replies.shift() } }),
    isReadOnly: ({ id }) => id.startsWith("read"),
    async runTool({ id }) {
      trace.push(`+${id}`);
      await new Promise(setImmediate);
      trace.push(`-${id}`);
      return { ok: true };
    },
  });
  for await (const events of turn)
    trace.push(...events.filter(({ type }) => type === "tool.started").map(({ callId }) => callId));
  expect(trace.join(" ")).toBe(
    "read1 read2 +read1 +read2 -read1 -read2 write1 +write1 -write1 write2 +write2 -write2 read3 +read3 -read3",
  );
});

test("waits grow, honour Retry-After, and end", () => {
  const waits = [1, 2, 3, 4].map((attempt) => recover({ class: "server" }, attempt, 0.5));
  expect(waits.map(({ ms, reason }) => ms ?? reason)).toEqual([500, 1000, 2000, "model_error"]);
  expect(recover({ class: "rate_limit", retryAfterMs: 12_000 }, 1, 0)).toEqual({ action: "wait", ms: 12_000 });
  expect(recover({ class: "rate_limit", retryAfterMs: 3_600_000 }, 1, 0).action).toBe("stop");
});

test("a session is offered the available tools of its toolsets, and can call no other", async () => {
  const registry = new ToolRegistry(BUILT_IN_TOOLS);
  const offered = registry.specs({ toolsets: ["file"], programs: [] });
  expect(offered.map(({ name }) => name)).toEqual(["read_file", "write_file", "patch"]);
  expect((await registry.run({ name: "terminal", arguments: "{}" }, offered, {})).errors[0]).toContain(
    'no tool named "terminal"',
  );
  expect(() => new ToolRegistry([...BUILT_IN_TOOLS, { name: "patch", schema: z.object({}) }])).toThrow(
    "Two tools are named patch",
  );
});

test("the scripted model refuses the histories that providers refuse", () => {
  const user = { role: "user", content: "x" };
  const calls = (args = "{}") => ({
    role: "assistant",
    content: "",
    tool_calls: [{ id: "a", function: { name: "t", arguments: args } }],
  });
  const result = { role: "tool", tool_call_id: "a", content: "r" };
  const fault = (...messages) => faultIn({ messages });
  expect(fault(user, calls(), result)).toBeUndefined();
  expect(fault(user, calls(), user, result)).toContain("have no result");
  expect(fault(user, result)).toContain("answers no open call");
  expect(fault(user, calls(), result, calls(), result)).toContain("repeated");
  expect(fault(user, calls("{"), result)).toContain("not JSON");
  expect(fault(user, { role: "system", content: "x" })).toContain("must come first");
});
