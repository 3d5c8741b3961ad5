import { guidanceFor } from "../../context/guidance.ts";
import { type Section, systemPrompt } from "../../context/system-prompt.ts";
import type { ModelInfo } from "../../models/model.ts";
import type { Calls } from "../../workspace/sandbox.ts";
import type { SessionLog } from "../log/session-log.ts";
import type { OpenSession } from "../open-session.ts";
import type { Parts } from "../parts.ts";
import { instructionsIn } from "./instructions.ts";
import { SessionMemory } from "./session-memory.ts";

export async function freezePrefix(session: OpenSession, sandbox: Calls, parts: Parts, model: ModelInfo) {
  const { persona, toolsets } = session.log.state.context.profile;
  const described = await sandbox.call("workspace.describe", {});
  const project = await parts.projects.byId(session.row.projectId);
  const { files, withheld } = await instructionsIn([""], session, sandbox, parts);
  const { blocks, drafts } = await new SessionMemory(session, parts).snapshot();
  const { text, sections } = systemPrompt({
    ...{ persona, files, memory: blocks },
    place: {
      ...described,
      workspace: session.sandbox.workspace,
      isolated: session.row.runtime !== "host",
      network: project.network.mode,
      checkCommand: project.sandbox.checkCommand,
      variables: project.sandbox.variables.map(({ name }) => name),
      date: new Date().toISOString().slice(0, 10),
    },
  });
  const tools = parts.tools.specs({ toolsets: [...toolsets, "recall"], programs: described.programs });
  const isOutside = files.some(({ findings }) => findings.length > 0) || undefined;
  await session.log.append("system", [
    { type: "prefix.frozen", ...fitted(text, sections, model), tools, isOutside },
    ...withheld,
    ...drafts,
  ]);
}

/** Another model has no cache to lose, so it gets its own guidance. What is learned of the same model changes nothing. */
export function followModel(log: SessionLog) {
  return log.append("system", ({ prefix, model }) => {
    if (!prefix || !model || prefix.modelName === model.name) return [];
    const { system, commonChars, sections, tools, isOutside } = prefix;
    const next = fitted(
      system.slice(0, commonChars),
      system.length > commonChars ? sections.slice(0, -1) : sections,
      model,
    );
    return next.system === system ? [] : [{ type: "prefix.frozen", ...next, tools, isOutside }];
  });
}

function fitted(common: string, sections: Section[], model: ModelInfo) {
  const guidance = guidanceFor(model);
  const last: Section[] = guidance ? [{ source: "guidance", label: model.name, chars: guidance.length }] : [];
  return {
    system: common + guidance,
    sections: [...sections, ...last],
    commonChars: common.length,
    modelName: model.name,
  };
}
