import { guidanceFor } from "../../context/guidance.ts";
import { systemPrompt } from "../../context/system-prompt.ts";
import type { ModelInfo } from "../../models/model.ts";
import { DEFAULT_TOOLSETS } from "../../tools/built-in.ts";
import type { Calls } from "../../workspace/sandbox.ts";
import type { SessionLog } from "../log/session-log.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";

export async function freezePrefix(session: OpenSession, sandbox: Calls, { tools, projects }: Parts, model: ModelInfo) {
  const described = await sandbox.call("workspace.describe", {});
  const project = await projects.byId(session.row.projectId);
  const common = systemPrompt({
    ...described,
    workspace: session.sandbox.workspace,
    isolated: session.row.runtime !== "host",
    network: project.network.mode,
    checkCommand: project.sandbox.checkCommand,
    variables: project.sandbox.variables.map(({ name }) => name),
    date: new Date().toISOString().slice(0, 10),
  });
  const specs = tools.specs({ toolsets: DEFAULT_TOOLSETS, programs: described.programs });
  await session.log.append("system", [{ type: "prefix.frozen", ...fitted(common, model), tools: specs }]);
}

/** Another model has no cache to lose, so it gets its own guidance. What is learned of the same model changes nothing. */
export function followModel(log: SessionLog) {
  return log.append("system", ({ prefix, model }) => {
    if (!prefix || !model || prefix.modelName === model.name) return [];
    const next = fitted(prefix.system.slice(0, prefix.commonChars), model);
    return next.system === prefix.system ? [] : [{ type: "prefix.frozen", ...next, tools: prefix.tools }];
  });
}

function fitted(common: string, model: ModelInfo) {
  return { system: common + guidanceFor(model), commonChars: common.length, modelName: model.name };
}
