import type { Failure } from "./model.ts";

/** What one model's server cannot take, or insists on. Each is learned from a refusal, and then remembered. */
export type Quirks = { [Name in keyof typeof IN_WORDS]?: true } & { maxOutput?: number; contextWindow?: number };

const IN_WORDS = {
  newMaxName: "with max_completion_tokens",
  noTemperature: "without a temperature",
  thinkingBudget: "with a budget for thinking",
  noEffort: "without a reasoning effort",
  noSummary: "without asking for a summary of the reasoning",
  noEncryption: "without asking for encrypted reasoning",
  noStreamOptions: "without stream_options",
  noToolChoice: "without tool_choice",
  noCacheMarkers: "without cache markers",
  noImages: "without images",
  noReplay: "without earlier reasoning",
  needsReasoning: "with blank reasoning where there was none",
  needsSignatures: "with a stand-in for missing signatures",
  shortIds: "with nine-character call ids",
  bridgesResults: "with a reply between results and messages",
};

/** In order: a complaint that fits several is tried with the first that has not been. `sent` must be in the request. */
const COMPLAINTS: [quirk: keyof typeof IN_WORDS, wording: RegExp, sent?: string][] = [
  ["newMaxName", /max_tokens.*max_completion_tokens/, '"max_tokens":'],
  ["noTemperature", /temperature/i, '"temperature":'],
  ["needsSignatures", /missing.{0,10}thought.signature/i],
  ["needsReasoning", /reasoning_content.{0,60}(passed back|missing|required)|missing.{0,10}reasoning_content/i],
  ["noReplay", /reasoning_(content|details)/, '"reasoning_'],
  ["shortIds", /tool.call.id.{0,120}(length of 9|9 (alphanumeric|char))/is],
  ["bridgesResults", /role 'user' after role 'tool'|expected last role/i],
  ["thinkingBudget", /adaptive|output_config|effort/i, '"type":"adaptive"'],
  ["noSummary", /reasoning.summar/i, '"summary":"auto"'],
  ["noEncryption", /encrypted.content|\binclude\b/i, '"include":'],
  ["noEffort", /reasoning[._ ]effort|\breasoning\b|\bthinking\b/i, 'effort":'],
  ["noEffort", /\breasoning\b/i, '"reasoning":{'],
  ["noEffort", /\bthinking\b/i, '"thinking":{'],
  ["noStreamOptions", /stream_options/, '"stream_options":'],
  ["noToolChoice", /tool_choice/, '"tool_choice":'],
  ["noCacheMarkers", /cache_control/, '"cache_control":'],
  ["noCacheMarkers", /prompt_cache_key/, '"prompt_cache_key":'],
  ["noImages", /image|vision|multi-?modal/i, "base64"],
];

export const MISTRAL: Quirks = { shortIds: true, bridgesResults: true, noStreamOptions: true };

/** What a refusal of this body teaches that was not known. */
export function lessonIn({ message, param = "" }: Failure, body: string, known: Quirks): Quirks | undefined {
  const said = `${param} ${message}`;
  const [quirk] =
    COMPLAINTS.find(([name, wording, sent = ""]) => !known[name] && wording.test(said) && body.includes(sent)) ?? [];
  if (quirk) return { [quirk]: true };

  const asked = Number(/"max_(?:output_|completion_)?tokens":(\d+)/.exec(body)?.[1]);
  if (!asked || !/max_(output_|completion_)?tokens/.test(said)) return undefined;
  // The limit is the largest number in the complaint that is below what was asked for.
  const limits = (said.match(/\d{4,7}/g) ?? []).map(Number).filter((count) => count < asked);
  const maxOutput = limits.length > 0 ? Math.max(...limits) : Math.floor(asked / 2);
  return maxOutput >= 1024 ? { maxOutput } : undefined;
}

export function describeQuirks({ maxOutput, contextWindow, ...flags }: Quirks): string[] {
  const limit = maxOutput ? [`with at most ${maxOutput.toLocaleString("en")} output tokens`] : [];
  return [...Object.keys(flags).map((name) => IN_WORDS[name as keyof typeof IN_WORDS]), ...limit];
}
