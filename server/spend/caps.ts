import { z } from "zod";

const cap = z.object({
  cost: z
    .number("A cap is a number.")
    .nonnegative("A cap cannot be negative.")
    .max(1e9, "A cap can be up to a billion dollars.")
    .optional(),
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

/** What a model's latest reply came without. */
export type Gap = "tokens" | "price";

/** A model whose replies cannot be counted is refused too. Taking them as free would make the cap no cap. */
export function capReached(scope: keyof Caps, { cost, tokens }: Cap, used: Totals, gap: Gap | undefined) {
  if (cost !== undefined && used.cost >= cost)
    return `${WHOSE[scope]} reached the ${scope} cap of $${cost.toFixed(2)}.`;
  if (tokens !== undefined && used.tokens >= tokens)
    return `${WHOSE[scope]} reached the ${scope} cap of ${tokens.toLocaleString("en")} tokens.`;
  if (gap === "tokens")
    return `The model reports no token counts, so the ${scope} cap cannot be kept. Saving the caps again gives it another try.`;
  if (gap === "price" && cost !== undefined)
    return `The model has no price, so the ${scope} cap on cost cannot be kept. An admin can give it one under Settings, Spend: 0 if it is free.`;
  return undefined;
}
