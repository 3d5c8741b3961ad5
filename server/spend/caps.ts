import { z } from "zod";
import type { Usage } from "../models/model.ts";

const cap = z.object({
  cost: z.number("A cap is a number.").nonnegative("A cap cannot be negative.").max(1e9).optional(),
  tokens: z.int("A cap on tokens is a whole number.").nonnegative("A cap cannot be negative.").optional(),
});

/** A session's holds for its whole life, and the other two for a calendar month. */
export const capsSchema = z.object({ session: cap, person: cap, team: cap });
export type Caps = z.infer<typeof capsSchema>;
type Cap = z.infer<typeof cap>;

/** `cost` leaves out the `unpricedSteps`. */
export type Totals = { tokens: number; cost: number; steps: number; unpricedSteps: number };

const WHOSE = {
  session: "This session has",
  person: "This month, whoever sent the message has",
  team: "This month, the team has",
};

export function isCapped({ cost, tokens }: Cap) {
  return cost !== undefined || tokens !== undefined;
}

/** A reply that cannot be counted ends the turn too. Taking it as free would make the cap no cap. */
export function capReached(
  scope: keyof Caps,
  { cost, tokens }: Cap,
  used: Totals,
  last: { usage: Usage | undefined } | undefined,
) {
  if (cost !== undefined && used.cost >= cost)
    return `${WHOSE[scope]} used $${used.cost.toFixed(2)}, and the ${scope} cap is $${cost.toFixed(2)}.`;
  if (tokens !== undefined && used.tokens >= tokens)
    return `${WHOSE[scope]} used ${used.tokens.toLocaleString("en")} tokens, and the ${scope} cap is ${tokens.toLocaleString("en")}.`;
  if (last && !last.usage) return `The model reports no token counts, so the ${scope} cap cannot be kept.`;
  if (last && cost !== undefined && last.usage?.cost === undefined)
    return `The model has no price, so the ${scope} cap on cost cannot be kept. An admin can give it one under Settings, Spend: 0 if it is free.`;
  return undefined;
}
