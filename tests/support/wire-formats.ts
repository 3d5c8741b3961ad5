import { createHash } from "node:crypto";

/*
 * The three formats as a server speaks them, after the types in the providers' SDKs. For each: a request in the form of
 * Chat Completions, the format's own rules for it, and a step's events before a stall, after it, and at the end.
 */

const words = (text) => text?.match(/\s*\S+\s*/g) ?? [];
const halves = (json) => [json.slice(0, Math.floor(json.length / 2)), json.slice(Math.floor(json.length / 2))];
const plain = (parts) => (parts.length === 1 && "text" in parts[0] ? parts[0].text : parts);
const tooManyMarkers = (sent) =>
  JSON.stringify(sent).split('"cache_control":').length > 5 ? "more than four cache_control markers" : undefined;

/** What a provider would sign or encrypt, so that it can tell its own reasoning from any other. */
const seal = (model, text) => btoa(encodeURIComponent(`${model}:${text}`));

const hashOf = (value) =>
  createHash("sha256")
    .update(JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner)))
    .digest("hex")
    .slice(0, 16);
const isThinking = ({ type }) => type === "thinking";
const lastThinkingIn = (messages) => messages.flatMap(({ content }) => content).findLast(isThinking);

/**
 * Claude's signature for thinking that follows this request. Its parts are for the text, for all that came before it but
 * thinking and cache markers, and for the thinking that came last.
 */
export function signatureFor(thinking, { system, tools, messages = [] } = {}) {
  const said = messages.map(({ role, content }) => [role, content.filter((block) => !isThinking(block))]);
  return [hashOf(thinking), hashOf([system, tools, said]), hashOf(lastThinkingIn(messages)?.signature ?? "")].join(".");
}

/** Thinking may be left out from the start of the history or from its end. Nothing else before a block may change. */
export function bindingFaultIn(sent) {
  for (const [i, { content }] of sent.messages.entries()) {
    const messages = sent.messages.slice(0, i);
    for (const { thinking, signature = "" } of content.filter(isThinking)) {
      const [text, prefix, previous] = signatureFor(thinking, { ...sent, messages }).split(".");
      const given = signature.split(".");
      const fault = `messages.${i}.content.0: Invalid \`signature\` in \`thinking\` block`;
      if (given[0] !== text) return fault;
      // The older models, which take a budget, check only the text.
      if (sent.thinking?.type === "enabled") continue;
      if (given[1] !== prefix || (lastThinkingIn(messages) && given[2] !== previous))
        return `${fault}. The block is bound to a different conversation.`;
    }
  }
}

const chat = {
  path: "/v1/chat/completions",
  asChat: () => ({}),
  faultIn: tooManyMarkers,
  events({ reasoning, reasoningDetails = [], text, thenText, calls, finish, usage }) {
    const delta = (fields, reason = null) => ({
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta: fields, finish_reason: reason }],
    });
    const say = (all) => words(all).map((content) => delta({ content }));
    const called = calls.flatMap(({ id, name, json }, index) => [
      delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      ...halves(json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]);
    return [
      [
        delta({ role: "assistant" }),
        ...words(reasoning).map((word) => delta({ reasoning_content: word })),
        ...reasoningDetails.map((detail) => delta({ reasoning: detail.text, reasoning_details: [detail] })),
        ...say(text),
      ],
      [...say(thenText), ...called],
      [delta({}, finish ?? (calls.length > 0 ? "tool_calls" : "stop")), { choices: [], usage }],
    ];
  },
};

const responses = {
  path: "/v1/responses",
  isNamed: true,
  asChat({ instructions, input, tools = [] }) {
    const messages = [{ role: "system", content: instructions }];
    const reply = () =>
      messages.at(-1).role === "assistant"
        ? messages.at(-1)
        : messages[messages.push({ role: "assistant", content: "" }) - 1];
    for (const item of input) {
      if (item.type === "function_call")
        reply().tool_calls = [...(reply().tool_calls ?? []), { id: item.call_id, function: item }];
      else if (item.type === "function_call_output")
        messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output });
      else if (item.role === "assistant") reply().content += item.content[0].text ?? item.content;
      else if (item.role === "user")
        messages.push({
          role: "user",
          content: plain(item.content.map((part) => (part.image_url ? { image_url: { url: part.image_url } } : part))),
        });
    }
    return { messages, tools: tools.map((tool) => ({ function: tool })) };
  },
  faultIn({ store, input, tools = [] }) {
    if (store !== false || tools.some(({ strict }) => strict !== false))
      return "it must be stateless, and its schemas not strict";
    for (const [i, item] of input.entries()) {
      if (item.call_id?.length > 64) return "a call_id is too long";
      if (item.type !== "reasoning") continue;
      if (item.encrypted_content !== seal("responses", item.summary[0].text))
        return "the reasoning is not this model's, or was changed";
      if (!input[i + 1]?.id) return "a reasoning item was provided without its required following item";
    }
  },
  events({ reasoning, text = "", thenText = "", calls, finish, usage }) {
    const output = [];
    const item = (begun, whole) => {
      const at = { output_index: output.push({ ...begun, ...whole }) - 1 };
      return {
        added: { type: "response.output_item.added", ...at, item: begun },
        deltas: (type, pieces) =>
          pieces.map((delta) => ({ type: `response.${type}.delta`, ...at, item_id: begun.id, delta })),
        done: { type: "response.output_item.done", ...at, item: output.at(-1) },
      };
    };
    const thought =
      reasoning &&
      item(
        { type: "reasoning", id: "rs_1", summary: [] },
        { summary: [{ type: "summary_text", text: reasoning }], encrypted_content: seal("responses", reasoning) },
      );
    const content = [{ type: "output_text", text: text + thenText, annotations: [] }];
    const said =
      text + thenText &&
      item({ type: "message", id: "msg_1", role: "assistant", content: [] }, { content, status: "completed" });
    const called = calls.flatMap(({ id, name, json }) => {
      const call = item(
        { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: "" },
        { arguments: json },
      );
      return [call.added, ...call.deltas("function_call_arguments", halves(json)), call.done];
    });
    const reason = { length: "max_output_tokens", content_filter: "content_filter" }[finish];
    const { prompt_tokens, completion_tokens, prompt_tokens_details, completion_tokens_details, ...others } = usage;
    const counts = {
      input_tokens: prompt_tokens,
      output_tokens: completion_tokens,
      input_tokens_details: prompt_tokens_details,
      output_tokens_details: completion_tokens_details,
      ...others,
    };
    return [
      [
        { type: "response.created", response: { output: [] } },
        ...(thought
          ? [thought.added, ...thought.deltas("reasoning_summary_text", words(reasoning)), thought.done]
          : []),
        ...(said ? [said.added, ...said.deltas("output_text", words(text))] : []),
      ],
      [...(said ? [...said.deltas("output_text", words(thenText)), said.done] : []), ...called],
      [
        {
          type: reason ? "response.incomplete" : "response.completed",
          response: { output, usage: counts, incomplete_details: reason ? { reason } : null },
        },
      ],
    ];
  },
};

const anthropic = {
  path: "/v1/messages",
  isNamed: true,
  asChat({ system, messages: turns, tools = [] }) {
    const messages = [{ role: "system", content: system[0].text }];
    for (const { role, content } of turns) {
      const of = (type) => content.filter((block) => block.type === type);
      const tool_calls = of("tool_use").map(({ id, name, input }) => ({
        id,
        function: { name, arguments: JSON.stringify(input) },
      }));
      if (role === "assistant")
        messages.push({
          role,
          content: of("text")
            .map(({ text }) => text)
            .join(""),
          tool_calls,
        });
      let images = [];
      for (const { type, source, text, tool_use_id, content: result } of role === "user" ? content : []) {
        if (type === "tool_result") messages.push({ role: "tool", tool_call_id: tool_use_id, content: result });
        else if (type === "image")
          images.push({ image_url: { url: `data:${source.media_type};base64,${source.data}` } });
        else messages.push({ role, content: plain([{ text }, ...images]) });
        if (type === "text") images = [];
      }
    }
    return {
      messages,
      tools: tools.map(({ name, input_schema }) => ({ function: { name, parameters: input_schema } })),
    };
  },
  faultIn(sent, headers) {
    const { max_tokens, thinking, messages } = sent;
    if ("temperature" in sent && headers["anthropic-version"] !== "2023-06-01")
      return "temperature was removed in this version of the API";
    if (!max_tokens || thinking?.budget_tokens >= max_tokens)
      return "max_tokens is required, and must exceed the thinking budget";
    if (messages.some(({ role }, i) => role !== (i % 2 ? "assistant" : "user"))) return "roles must alternate";
    for (const block of messages.flatMap(({ content }) => content)) {
      if (block.type === "text" && !block.text.trim()) return "text blocks must hold text";
      if (block.type === "tool_use" && !/^[\w-]+$/.test(block.id)) return "a tool_use id is malformed";
    }
    return bindingFaultIn(sent) ?? tooManyMarkers(sent);
  },
  events({ reasoning, text = "", thenText = "", calls, finish, usage }, sent = undefined) {
    let count = 0;
    const block = (content_block) => {
      const index = count++;
      return {
        start: { type: "content_block_start", index, content_block },
        deltas: (type, field, pieces) =>
          pieces.map((piece) => ({ type: "content_block_delta", index, delta: { type, [field]: piece } })),
        stop: { type: "content_block_stop", index },
      };
    };
    const thought = reasoning && block({ type: "thinking", thinking: "", signature: "" });
    const said = text + thenText && block({ type: "text", text: "" });
    const called = calls.flatMap(({ id, name, json }) => {
      const call = block({ type: "tool_use", id, name, input: {} });
      return [call.start, ...call.deltas("input_json_delta", "partial_json", ["", ...halves(json)]), call.stop];
    });
    const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
    const counts = { input_tokens: usage.prompt_tokens - cached, cache_read_input_tokens: cached, output_tokens: 1 };
    const stop_reason =
      { length: "max_tokens", content_filter: "refusal" }[finish] ?? (calls.length > 0 ? "tool_use" : "end_turn");
    return [
      [
        { type: "message_start", message: { role: "assistant", content: [], usage: counts } },
        { type: "ping" },
        ...(thought
          ? [
              thought.start,
              ...thought.deltas("thinking_delta", "thinking", words(reasoning)),
              ...thought.deltas("signature_delta", "signature", [signatureFor(reasoning, sent)]),
              thought.stop,
            ]
          : []),
        ...(said ? [said.start, ...said.deltas("text_delta", "text", words(text))] : []),
      ],
      [...(said ? [...said.deltas("text_delta", "text", words(thenText)), said.stop] : []), ...called],
      [
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.completion_tokens } },
        { type: "message_stop" },
      ],
    ];
  },
};

export const WIRE_FORMATS = { chat, responses, anthropic };
