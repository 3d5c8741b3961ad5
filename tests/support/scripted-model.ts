import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/*
 * A scripted stand-in for a provider's Chat Completions endpoint. It is no language model: each request takes the
 * next step of its script. Like real providers, it answers 400 to a history that is not valid.
 *
 * A step is an object, or a function from the request's body to one:
 *   { text, reasoning, calls: [[name, args]], finish, usage }   an ordinary streamed reply
 *   { ..., stallUntil: promise }    sends its text, then goes silent until the promise resolves
 *   { ..., reset: true }            sends its text, then resets the connection
 *   { ..., finish: null }           ends the stream with no finish reason
 *   { chunks: [...] }               sends exactly these chunks
 *   { status, body, headers }       an HTTP error
 */

export const FOREVER = new Promise(() => {});

export const run = (command, options = {}) => ({ calls: [["terminal", { command, ...options }]] });

export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export async function startScriptedModel({ apiKey, keepRequests = true } = {}) {
  let callCount = 0;
  const model = {
    url: "",
    script: [],
    requests: [],
    /** Why each refused request was refused. */
    rejections: [],
    /** When each request had been received whole, and when its reply had been sent. */
    times: [],
    play(...steps) {
      model.script.push(...steps);
    },
    /** The results of the latest request's tool calls, as the model saw them. */
    results: () =>
      model.requests
        .at(-1)
        .messages.filter(({ role }) => role === "tool")
        .map(({ content }) => content),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };

  async function answer(request, response) {
    const parts = [];
    for await (const part of request) parts.push(part);
    const times = { received: performance.now() };
    const fail = (status, body, headers = {}) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(typeof body === "string" ? body : JSON.stringify(body));

    if (apiKey && request.headers.authorization !== `Bearer ${apiKey}`) {
      return fail(401, {
        error: {
          code: "invalid_api_key",
          message: `Incorrect API key provided: ${request.headers.authorization?.slice(7)}`,
        },
      });
    }
    if (request.url === "/v1/models") {
      return fail(200, {
        object: "list",
        data: [{ id: "scripted-small", context_length: 32000 }, { id: "scripted-large" }],
      });
    }
    if (request.url !== "/v1/chat/completions") return fail(404, { error: { message: "Not found" } });

    const body = JSON.parse(Buffer.concat(parts).toString());
    if (keepRequests) model.requests.push({ ...body, headers: request.headers });
    model.times.push(times);
    const fault = faultIn(body) ?? (model.script.length === 0 ? "the script has run out" : undefined);
    if (fault) {
      model.rejections.push(fault);
      return fail(400, { error: { type: "invalid_request_error", message: fault } });
    }

    const next = model.script.shift();
    const step = typeof next === "function" ? await next(body) : next;
    if (step.status) return fail(step.status, step.body ?? { error: { message: "Scripted failure" } }, step.headers);
    await stream(step, response);
    times.replied = performance.now();
  }

  async function stream(step, response) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const delta = (fields, finish = null) =>
      send({ object: "chat.completion.chunk", choices: [{ index: 0, delta: fields, finish_reason: finish }] });
    if (step.chunks) {
      step.chunks.forEach(send);
      return response.end("data: [DONE]\n\n");
    }

    delta({ role: "assistant" });
    for (const word of step.reasoning?.match(/\S+\s*/g) ?? []) delta({ reasoning_content: word });
    for (const word of step.text?.match(/\s*\S+\s*/g) ?? []) delta({ content: word });
    if (step.stallUntil) await step.stallUntil;
    for (const word of step.thenText?.match(/\s*\S+\s*/g) ?? []) delta({ content: word });
    (step.calls ?? []).forEach(([name, args], index) => {
      const text = typeof args === "string" ? args : JSON.stringify(args);
      const half = Math.floor(text.length / 2);
      delta({
        tool_calls: [{ index, id: `scripted_${++callCount}`, type: "function", function: { name, arguments: "" } }],
      });
      for (const piece of [text.slice(0, half), text.slice(half)])
        delta({ tool_calls: [{ index, function: { arguments: piece } }] });
    });
    if (step.reset) {
      await sleep(50);
      return response.socket?.resetAndDestroy();
    }
    if (step.finish === null) return response.end();
    delta({}, step.finish ?? (step.calls ? "tool_calls" : "stop"));
    send({ choices: [], usage: step.usage ?? { prompt_tokens: 1200, completion_tokens: 30 } });
    response.end("data: [DONE]\n\n");
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch((error) => response.destroy(error)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}

/** The rules that OpenAI and the stricter compatible servers hold a request to. */
export function faultIn({ messages, tools = [] }) {
  const seen = new Set();
  const open = new Set();
  if (tools.some((tool) => !/^[\w-]{1,64}$/.test(tool.function.name) || tool.function.parameters.type !== "object"))
    return "a tool is malformed";
  for (const [position, message] of messages.entries()) {
    if (message.role === "system" && position > 0) return "a system message must come first";
    const parts =
      message.role === "user" && Array.isArray(message.content) ? message.content : [{ text: message.content }];
    const isImage = (part) => /^data:image\/(png|jpeg|gif|webp);base64,[\w+/]{20,}=*$/.test(part.image_url?.url);
    if (!parts.every((part) => isImage(part) || (typeof part.text === "string" && !/[\ud800-\udfff]/u.test(part.text))))
      return "content must be valid text";
    if (message.role === "tool") {
      if (!open.delete(message.tool_call_id)) return `the result ${message.tool_call_id} answers no open call`;
      continue;
    }
    if (open.size > 0) return `the calls ${[...open]} have no result`;
    if (!message.content && !message.tool_calls?.length) return `an empty ${message.role} message`;
    for (const { id, function: call } of message.tool_calls ?? []) {
      if (!id || seen.has(id)) return `the call id "${id}" is missing or repeated`;
      if (!/^[\w-]{1,64}$/.test(call.name)) return `the name "${call.name}" is not valid`;
      try {
        JSON.parse(call.arguments);
      } catch {
        return `the arguments of ${id} are not JSON`;
      }
      seen.add(id);
      open.add(id);
    }
  }
  if (open.size > 0) return `the calls ${[...open]} have no result`;
  return messages.at(-1)?.role === "assistant" ? "the last message is the assistant's" : undefined;
}
