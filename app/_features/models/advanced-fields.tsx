import { NumberField, numberIn, SelectField } from "@/app/_ui/field.tsx";
import type { KeyStrategy } from "@/server/models/key-pools.ts";
import type { Effort, Format } from "@/server/models/model.ts";
import type { ConnectionDetails } from "./model-picker.tsx";
import { EFFORTS, useModels } from "./model-picker.tsx";

export const FORMATS: Record<Format, string> = {
  chat: "Chat Completions",
  responses: "Responses",
  anthropic: "Anthropic Messages",
};
const STRATEGIES: Record<KeyStrategy, string> = {
  fill_first: "The first that works",
  round_robin: "Each in turn",
  least_used: "The least used",
};

type Advanced = ReturnType<typeof advancedOf>;

export function advancedOf(existing: ConnectionDetails | undefined, format: Format) {
  return {
    format: existing?.format ?? format,
    effort: (existing?.effort ?? "") as Effort | "",
    maxOutput: String(existing?.maxOutput ?? ""),
    temperature: String(existing?.temperature ?? ""),
    strategy: existing?.strategy ?? ("fill_first" as KeyStrategy),
    fallbackId: existing?.fallbackId ?? "",
  };
}

export function advancedInput({ format, effort, maxOutput, temperature, strategy, fallbackId }: Advanced) {
  return {
    format,
    strategy,
    effort: effort || undefined,
    fallbackId: fallbackId || undefined,
    maxOutput: numberIn(maxOutput),
    temperature: numberIn(temperature),
  };
}

type Props = { draft: Advanced; ownId?: string; onChange(change: Partial<Advanced>): void };

export function AdvancedFields({ draft, ownId, onChange }: Props) {
  const others = useModels().data?.filter(({ id }) => id !== ownId) ?? [];
  const bind = (name: keyof Advanced) => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => onChange({ [name]: target.value }),
  });
  const isGone = draft.fallbackId && !others.some(({ id }) => id === draft.fallbackId);
  const fallbacks = {
    "": "No other model",
    ...Object.fromEntries(others.map(({ id, name }) => [id, name])),
    ...(isGone && { [draft.fallbackId]: "A removed model" }),
  };
  return (
    <details onInvalidCapture={({ currentTarget }) => Object.assign(currentTarget, { open: true })}>
      <summary className="text-soft">Format, reasoning and fallback</summary>
      <div className="mt-3 grid grid-cols-2 gap-3">
        <SelectField label="Format" options={FORMATS} {...bind("format")} />
        <SelectField label="Reasoning effort" options={{ "": "The provider's own", ...EFFORTS }} {...bind("effort")} />
        <NumberField label="Longest reply, in tokens" placeholder="Automatic" {...bind("maxOutput")} />
        <NumberField label="Temperature" placeholder="The provider's own" {...bind("temperature")} />
        <SelectField label="Key for a new session" options={STRATEGIES} {...bind("strategy")} />
        <SelectField label="If it fails, go on with" options={fallbacks} {...bind("fallbackId")} />
      </div>
    </details>
  );
}
