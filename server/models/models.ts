import { z } from "zod";
import type { Environment } from "../environment.ts";
import { Problem } from "../problem.ts";
import type { Database } from "../store/database.ts";
import { newId } from "../store/ids.ts";
import { type Secrets, unlessUnreadable } from "../store/secrets.ts";
import type { Settings } from "../store/settings.ts";
import { ChatCompletionsModel } from "./chat-completions.ts";
import { Clients, type Endpoint } from "./client.ts";
import type { Model, ModelInfo } from "./model.ts";
import { MODEL_PRESETS, type ModelPreset } from "./presets.ts";
import { listModels, testModel } from "./probe.ts";

const ENVIRONMENT_ID = "environment";

export const endpointSchema = z.object({
  /** The saved connection that is being edited. Its key is used if none is given and its address is unchanged. */
  id: z.string().optional(),
  baseUrl: z
    .string()
    .trim()
    .max(2000)
    .pipe(z.url({ protocol: /^https?$/, error: "Enter an address that starts with http:// or https://." }))
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "Put the key in its own field, not in the address.")
    .transform((url) => url.replace(/\/+$/, "").replace(/\/chat\/completions$/, "")),
  apiKey: z
    .string()
    .trim()
    .max(4096)
    .regex(/^[!-~]*$/, "A key has no spaces or special characters. Paste it again.")
    .optional(),
});

export const connectionSchema = endpointSchema.extend({
  preset: z.enum(Object.keys(MODEL_PRESETS) as [ModelPreset]),
  model: z.string().trim().min(1, "Choose a model.").max(300),
  contextWindow: z
    .int("The context window is a whole number of tokens.")
    .min(1024, "The context window must be at least 1,024 tokens.")
    .max(100_000_000)
    .optional(),
});

/** All that a browser may know of a connection. */
export type Connection = ModelInfo & {
  preset: ModelPreset;
  baseUrl: string;
  hasKey: boolean;
  fromEnvironment: boolean;
};

type Parts = { db: Database; secrets: Secrets; settings: Settings; environment: Environment; demo: Model };

/**
 * The models that sessions can use: the environment's, those an admin has connected, and the scripted demo.
 * A driver offers the calls that change or try a connection only to those who may manage settings.
 */
export class Models {
  readonly #parts: Parts;
  readonly #clients = new Clients();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** With the default first. */
  async list(): Promise<Connection[]> {
    return (await this.#all()).map(({ readKey: _, ...connection }) => connection);
  }

  async get(id: string | undefined): Promise<Model> {
    if (id === this.#parts.demo.info.id) return this.#parts.demo;
    const found = (await this.#all()).find((one) => id === undefined || one.id === id);
    if (found) {
      const { name, contextWindow, baseUrl } = found;
      return this.#model({ id: found.id, name, contextWindow, scripted: false }, { baseUrl, apiKey: found.readKey() });
    }
    if (id !== undefined)
      throw new Problem("not_found", "This session's model is no longer connected. Choose another.");
    throw new Problem(
      "unavailable",
      "No model is connected. Connect one in Settings, or set STOA_MODEL and OPENAI_BASE_URL or OPENAI_API_KEY.",
    );
  }

  /** For hiding them. */
  async keys(): Promise<string[]> {
    const saved = (await this.#all()).map(({ readKey }) => unlessUnreadable(readKey));
    return [...saved, this.#parts.environment.OPENAI_API_KEY].filter((key) => key !== undefined);
  }

  async listAt(input: z.infer<typeof endpointSchema>) {
    return listModels(this.#clients.for(await this.#endpoint(input)));
  }

  async test(input: z.infer<typeof connectionSchema>) {
    return testModel(this.#model({ id: "", name: input.model, scripted: false }, await this.#endpoint(input)));
  }

  async save(input: z.infer<typeof connectionSchema>): Promise<string> {
    const { baseUrl, apiKey } = await this.#endpoint(input);
    const { id = newId(), preset, model, contextWindow = null } = input;
    const data = { preset, baseUrl, model, contextWindow, sealedKey: apiKey ? this.#parts.secrets.seal(apiKey) : null };
    await this.#parts.db.modelConnection.upsert({ where: { id }, create: { id, ...data }, update: data });
    return id;
  }

  async remove(id: string) {
    await this.#parts.db.modelConnection.deleteMany({ where: { id } });
  }

  async makeDefault(id: string) {
    await this.#parts.settings.set("defaultModelId", id);
  }

  close() {
    return this.#clients.close();
  }

  /** A saved key is only ever sent to the address that it was saved with. Otherwise editing would reveal it. */
  async #endpoint({ id, baseUrl, apiKey }: z.infer<typeof endpointSchema>): Promise<Endpoint> {
    const saved = (await this.#all()).find((one) => one.id === id && !one.fromEnvironment);
    if (id && !saved) throw new Problem("not_found", "This connection has been removed.");
    return { baseUrl, apiKey: apiKey || (saved?.baseUrl === baseUrl ? saved.readKey() : undefined) };
  }

  #model(info: ModelInfo, endpoint: Endpoint) {
    return new ChatCompletionsModel(
      info,
      this.#clients.for(endpoint),
      this.#parts.environment.STOA_MODEL_TIMEOUT * 1000,
    );
  }

  async #all(): Promise<(Connection & { readKey(): string | undefined })[]> {
    const { db, secrets, settings, environment } = this.#parts;
    const { STOA_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY, STOA_CONTEXT_WINDOW } = environment;
    const defaultId = await settings.get("defaultModelId");
    const saved = (await db.modelConnection.findMany({ orderBy: { createdAt: "asc" } }))
      .sort((a, b) => Number(b.id === defaultId) - Number(a.id === defaultId))
      .map(({ id, model, preset, baseUrl, sealedKey, contextWindow }) => ({
        ...{
          id,
          name: model,
          preset: preset as ModelPreset,
          baseUrl,
          contextWindow: contextWindow ?? STOA_CONTEXT_WINDOW,
        },
        ...{ scripted: false, fromEnvironment: false, hasKey: !!sealedKey },
        readKey: () => (sealedKey ? secrets.unseal(sealedKey) : undefined),
      }));
    if (!STOA_MODEL) return saved;
    const fromEnvironment = {
      ...{ id: ENVIRONMENT_ID, name: STOA_MODEL, preset: "compatible" as const, baseUrl: OPENAI_BASE_URL },
      ...{ contextWindow: STOA_CONTEXT_WINDOW, scripted: false, fromEnvironment: true, hasKey: !!OPENAI_API_KEY },
      readKey: () => OPENAI_API_KEY,
    };
    return [fromEnvironment, ...saved];
  }
}
