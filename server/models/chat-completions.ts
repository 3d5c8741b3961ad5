import type OpenAI from "openai";
import { ChatMessages } from "./chat-messages.ts";
import { type Chunk, ReplyBuilder } from "./chat-stream.ts";
import { classify, inWords } from "./failures.ts";
import type { Delta, Failure, Model, ModelInfo, Outcome, Request } from "./model.ts";

/** No model's reply is this long. A server that goes on is looping, and would fill the memory. */
const MAX_CHUNKS = 1_000_000;

export class ChatCompletionsModel implements Model {
  readonly info: ModelInfo;
  readonly #client: OpenAI;
  readonly #silenceMs: number;
  readonly #identity: string;
  readonly #messages: ChatMessages;

  /** `silenceMs` is how long the server may send nothing, before its first token or between two. */
  constructor(info: ModelInfo, client: OpenAI, silenceMs: number) {
    this.info = info;
    this.#client = client;
    this.#silenceMs = silenceMs;
    this.#identity = `${new URL(client.baseURL).host}/${info.name}`;
    this.#messages = new ChatMessages(this.#identity);
  }

  async reply(
    request: Request,
    { signal, onDelta }: { signal: AbortSignal; onDelta(delta: Delta): void },
  ): Promise<Outcome> {
    const builder = new ReplyBuilder(onDelta);
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const silence = setTimeout(abort, this.#silenceMs);
    signal.addEventListener("abort", abort);
    let failure: Failure | undefined;
    let chunks = 0;
    let streaming = false;
    try {
      signal.throwIfAborted();
      const stream = await this.#client.post<AsyncIterable<Chunk | null>>("/chat/completions", {
        body: this.#body(request),
        headers: { "content-type": "application/json" },
        stream: true,
        signal: attempt.signal,
      });
      streaming = true;
      for await (const chunk of stream) {
        silence.refresh();
        builder.add(chunk ?? {});
        if (++chunks > MAX_CHUNKS) throw new Error("it did not end");
      }
    } catch (error) {
      failure = classify(error, streaming);
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", abort);
    }

    if (signal.aborted) return { ok: true, reply: builder.interrupted() };
    // Once the finish reason has come the reply is whole, whatever then happens to the connection.
    if (builder.isFinished) {
      const reply = builder.build(this.#identity, wireIds(request));
      if (reply.text.trim() || reply.calls.length > 0 || reply.finish !== "stop") return { ok: true, reply };
      failure = { class: "empty_reply", message: "" };
    } else if (attempt.signal.aborted) {
      failure = { class: "timeout", message: `nothing came for ${this.#silenceMs / 1000} s (STOA_MODEL_TIMEOUT)` };
    }
    failure ??= {
      class: "broken_stream",
      message: chunks ? "it had no finish reason" : "the answer was not a stream of events",
    };
    return { ok: false, failure: inWords(failure, this.#client.apiKey ?? undefined) };
  }

  #body(request: Request): string {
    const { tools, textOnly } = request;
    const options: Omit<OpenAI.ChatCompletionCreateParamsStreaming, "messages"> = {
      model: this.info.name,
      stream: true,
      stream_options: { include_usage: true },
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
      tool_choice: textOnly && tools.length > 0 ? "none" : undefined,
    };
    return `${JSON.stringify(options).slice(0, -1)},"messages":${this.#messages.json(request)}}`;
  }
}

function wireIds({ messages }: Request) {
  const ids = new Set<string>();
  for (const message of messages) if (message.role === "tool") ids.add(message.wireId);
  return ids;
}
