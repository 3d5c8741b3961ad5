import type { Failure, FailureClass } from "../models/model.ts";
import type { ExitReason } from "./exit.ts";

export type Recovery = { action: "wait"; ms: number } | { action: "stop"; reason: ExitReason };

type Handler = (failure: Failure, attempt: number, random: number) => Recovery;

/** A provider that asks for a longer wait than this is better reported than waited for. */
const MAX_WAIT_MS = 120_000;

const stop =
  (reason: ExitReason): Handler =>
  () => ({ action: "stop", reason });

const retry =
  (times: number, firstWaitMs: number): Handler =>
  ({ retryAfterMs }, attempt, random) => {
    const ms = retryAfterMs ?? Math.round(firstWaitMs * 2 ** (attempt - 1) * (0.75 + random / 2));
    return attempt > times || ms > MAX_WAIT_MS ? { action: "stop", reason: "model_error" } : { action: "wait", ms };
  };

const HANDLERS: Record<FailureClass, Handler> = {
  rate_limit: retry(5, 2000),
  overload: retry(5, 1000),
  server: retry(3, 500),
  unreachable: retry(3, 500),
  broken_stream: retry(3, 250),
  empty_reply: retry(2, 100),
  timeout: retry(1, 250),
  context_overflow: stop("context_overflow"),
  authentication: stop("model_error"),
  billing: stop("model_error"),
  unknown_model: stop("model_error"),
  bad_format: stop("model_error"),
  unknown: stop("model_error"),
};

/** What to do after the `attempt`th failure in a row of one step. `random`, from 0 to 1, spreads retries out. */
export function recover(failure: Failure, attempt: number, random: number): Recovery {
  return HANDLERS[failure.class](failure, attempt, random);
}
