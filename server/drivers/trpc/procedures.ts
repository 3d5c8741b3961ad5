import { initTRPC, TRPCError } from "@trpc/server";
import { ZodError } from "zod";
import { type Action, type Actor, demand } from "../../accounts/access.ts";
import type { Core } from "../../main.ts";
import { Problem, type ProblemKind } from "../../problem.ts";
import { PrivateHost } from "../../workspace/egress/request.ts";

/** Who may call a procedure: anyone, anyone signed in, or whoever the named action allows. */
type Rule = "public" | "signed-in" | Action;

const CODES: Record<ProblemKind, TRPCError["code"]> = {
  invalid: "BAD_REQUEST",
  signed_out: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  unavailable: "SERVICE_UNAVAILABLE",
};

const t = initTRPC
  .context<{ core: Core; actor: Actor | undefined }>()
  .meta<{ rule: Rule }>()
  .create({
    isDev: false,
    errorFormatter: ({ shape, error: { cause, code, message } }) => ({
      ...shape,
      message:
        cause instanceof ZodError
          ? [...new Set(cause.issues.map((issue) => issue.message))].join(" ")
          : code === "INTERNAL_SERVER_ERROR"
            ? "Stoa ran into a fault. Its log has the details."
            : message,
      data: { ...shape.data, privateEntry: cause instanceof PrivateHost ? cause.entry : undefined },
    }),
  });

export const router = t.router;

export const publicProcedure = t.procedure.meta({ rule: "public" }).use(async ({ next }) => {
  const result = await next();
  const cause = result.ok ? undefined : result.error.cause;
  if (cause instanceof Problem) throw new TRPCError({ code: CODES[cause.kind], message: cause.message, cause });
  return result;
});

/** The feature that a procedure calls checks an action against its target; a test holds each to the rule it names. */
export function procedure(rule: Exclude<Rule, "public">) {
  return publicProcedure.meta({ rule }).use(({ ctx: { actor }, next }) => {
    if (!actor) throw new Problem("signed_out", "Sign in first.");
    if (rule === "settings.manage") demand(actor, rule);
    return next({ ctx: { actor } });
  });
}
