import { APIConnectionError, APIError } from "openai";
import { messageOf } from "../problem.ts";
import type { Failure, FailureClass } from "./model.ts";

const BY_CODE: Record<string, FailureClass> = {
  invalid_api_key: "authentication",
  insufficient_quota: "billing",
  rate_limit_exceeded: "rate_limit",
  context_length_exceeded: "context_overflow",
  exceed_context_size_error: "context_overflow",
  model_not_found: "unknown_model",
  server_error: "server",
};

const BY_STATUS: Record<number, FailureClass> = {
  400: "bad_format",
  401: "authentication",
  402: "billing",
  403: "authentication",
  404: "unknown_model",
  408: "timeout",
  413: "context_overflow",
  422: "bad_format",
  429: "rate_limit",
  503: "overload",
  529: "overload",
};

/** Overflow is the one failure for which servers share neither a status nor a code. */
const OVERFLOW =
  /maximum context length|context (size|length|window).{0,40}exceed|exceeds? .{0,40}context|prompt is too long/i;

/** `streaming` says that the response had begun, so a network error broke a stream rather than a connection. */
export function classify(error: unknown, streaming: boolean): Failure {
  if (error instanceof APIConnectionError || !(error instanceof APIError)) {
    return { class: streaming ? "broken_stream" : "unreachable", message: rootCause(error) };
  }
  // An error that arrives inside a 200 stream has no status, and some providers put one in its code.
  const status = error.status ?? Number(error.code);
  const raw = (error.error as { metadata?: { raw?: unknown } } | undefined)?.metadata?.raw;
  const message = `${error.message}${typeof raw === "string" ? `: ${raw}` : ""}`.replace(
    /\s*<(!doctype|html)[\s\S]*/i,
    " (a web page)",
  );
  const found =
    BY_CODE[String(error.code)] ??
    BY_CODE[String(error.type)] ??
    (status !== 429 && OVERFLOW.test(message) ? "context_overflow" : BY_STATUS[status]) ??
    (status >= 500 ? "server" : "unknown");
  return { class: found, message: message.slice(0, 1000), retryAfterMs: retryAfter(error.headers?.get("retry-after")) };
}

function retryAfter(header: string | null | undefined) {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function rootCause(error: unknown): string {
  const { cause, errors } = (error ?? {}) as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner ? rootCause(inner) : messageOf(error);
}

const IN_WORDS: Record<FailureClass, string> = {
  authentication: "The provider refused the API key",
  billing: "The provider's account is out of credit",
  rate_limit: "The provider is limiting the rate of requests",
  overload: "The provider is overloaded",
  server: "The provider had an error",
  unreachable: "The model's server could not be reached",
  timeout: "The model did not answer in time",
  broken_stream: "The model's reply broke off",
  context_overflow: "The provider found the request too long",
  unknown_model: "The provider does not know this model or address",
  bad_format: "The provider rejected the request",
  empty_reply: "The model's reply was empty",
  unknown: "The model's request failed",
};

/** Puts what happened first, in our words, and then the provider's. Some providers repeat the key in theirs. */
export function inWords(failure: Failure, apiKey: string | undefined): Failure {
  const said = apiKey && apiKey.length >= 8 ? failure.message.replaceAll(apiKey, "[key]") : failure.message;
  return { ...failure, message: `${IN_WORDS[failure.class]}${said ? `: ${said}` : "."}` };
}
