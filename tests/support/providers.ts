import { bindingFaultIn, signatureFor } from "./wire-formats.ts";

/*
 * What particular providers add to their format's rules, after their documentation and the errors that their users
 * have published. Set one as the scripted model's `provider`. Each part is optional:
 *   refusal(request)        the error that the provider answers with, if any
 *   reply(step, request)    the step as the provider would send it
 *   models                  what it lists
 */

const invalid = (message, more = {}) => ({
  status: 400,
  body: { error: { type: "invalid_request_error", message, ...more } },
});

/** A GPT model from 5.6 on, which takes these efforts. */
export const openAi = (efforts = ["low", "medium", "high", "xhigh"]) => ({
  refusal({ sent }) {
    if (sent.messages && sent.tools && sent.reasoning_effort !== "none")
      return invalid(
        `Function tools with reasoning_effort are not supported for ${sent.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
        { param: "reasoning_effort" },
      );
    const effort = sent.reasoning?.effort;
    if (effort && !efforts.includes(effort))
      return invalid(
        `Unsupported value: '${effort}' is not supported with the '${sent.model}' model. Supported values are: ${efforts.map((one) => `'${one}'`).join(", ")}.`,
        { param: "reasoning.effort", code: "unsupported_value" },
      );
  },
});

/** Claude 4.6, which has the effort `max` but not `xhigh`, behind a gateway that knows one version of the API. */
export const anthropicGateway = {
  refusal({ sent, headers }) {
    if (headers["anthropic-version"] !== "2023-06-01") return invalid("Bad request");
    if (sent?.output_config?.effort === "xhigh")
      return invalid("This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.");
  },
};

/** Claude through OpenRouter, which passes each of the `reasoning_details` on as one block of thinking. */
export const openRouter = {
  refusal({ sent }) {
    const fault = bindingFaultIn(asBlocks(sent));
    const raw = JSON.stringify(invalid(fault).body);
    return (
      fault && { status: 400, body: { error: { code: 400, message: "Provider returned error", metadata: { raw } } } }
    );
  },
  reply({ reasoning, ...step }, { sent }) {
    if (!reasoning) return step;
    const detail = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
    const fragments = [
      ...reasoning.match(/\S+\s*/g).map((text) => ({ ...detail, text })),
      { ...detail, signature: signatureFor(reasoning, asBlocks(sent)) },
    ];
    return { ...step, reasoningDetails: fragments };
  },
};

function asBlocks({ tools, messages }) {
  const blocksOf = ({ content, tool_calls: calls = [], reasoning_details: details = [] }) => [
    ...details.map(({ text = "", signature }) => ({ type: "thinking", thinking: text, signature })),
    ...(Array.isArray(content) ? content : [{ type: "text", text: content }]),
    ...calls,
  ];
  return { tools, messages: messages.map((message) => ({ role: message.role, content: blocksOf(message) })) };
}

/** Gemini behind a gateway that turns the tools' schemas into Gemini's own. */
export const geminiGateway = {
  models: [{ id: "models/gemini-2.5-flash" }],
  refusal({ sent }) {
    const refused = (message) => ({
      status: 400,
      body: [{ error: { code: 400, message, status: "INVALID_ARGUMENT" } }],
    });
    const keyword = /"(exclusiveMinimum|exclusiveMaximum)":\d/.exec(JSON.stringify(sent?.tools ?? []))?.[1];
    if (keyword)
      return refused(
        `Invalid JSON payload received. Unknown name "${keyword}" at 'tools[0].function_declarations[0].parameters.properties[0].value': Cannot find field.`,
      );
    if (JSON.stringify(sent ?? {}).includes("data:image/gif")) return refused("Unsupported MIME type: image/gif");
  },
};

/** A provider whose cache is found only by a request that carries the same key as an earlier one. */
function cachingBy(keyOf) {
  const seen = new Set();
  return (step, request) => {
    const key = keyOf(request);
    const cached = key && seen.has(key) ? 1000 : 0;
    seen.add(key);
    const usage = { prompt_tokens: 1200, completion_tokens: 30, prompt_tokens_details: { cached_tokens: cached } };
    return { usage, ...step };
  };
}

export const mistral = () => ({ reply: cachingBy(({ sent }) => sent.prompt_cache_key) });

export const xAi = () => ({ reply: cachingBy(({ headers }) => headers["x-grok-conv-id"]) });

/** Groq caches by itself, and refuses a field that it does not know. */
export const groq = {
  refusal: ({ sent }) => sent.prompt_cache_key && invalid("property 'prompt_cache_key' is unsupported"),
};
