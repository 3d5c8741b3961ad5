import { startScriptedModel } from "../scripted-model.ts";

/** More than can ever be asked for at one time. Each request puts back the step that it takes. */
const STEPS_IN_STOCK = 100;

/**
 * One scripted model for all sessions. It finds its place from the request alone, so a turn that is taken up after a
 * kill gets the reply that it was waiting for.
 */
export async function startModel() {
  const model = await startScriptedModel({ keepRequests: false });
  const tasks = new Map();
  const taskIn = ({ role, content }) => role === "user" && /^Task \d+/m.exec(content)?.[0];

  function endlessScript() {
    const reply = ({ messages }) => {
      script.push(reply);
      const since = messages.slice(messages.findLastIndex(taskIn));
      const replied = since.filter(({ role }) => role === "assistant").length;
      const steps = tasks.get(taskIn(since[0]));
      return steps[replied] ?? { text: "Done." };
    };
    const script = Array(STEPS_IN_STOCK).fill(reply);
    return script;
  }
  model.script = endlessScript();

  /** Gives the message that makes the agent play these steps. */
  function task(steps) {
    const text = `Task ${tasks.size + 1}`;
    tasks.set(text, steps);
    return text;
  }

  return {
    url: model.url,
    rejections: model.rejections,
    close: model.close,
    task,
    /** Gives the goal that makes a subagent play these steps. */
    subagentTask(steps) {
      const goal = task(steps);
      model.children[goal] = endlessScript();
      return goal;
    },
  };
}
