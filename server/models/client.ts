import OpenAI from "openai";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { upstreamFor } from "../workspace/egress/dial.ts";
import { leanFetch } from "./lean-fetch.ts";

export type Endpoint = { baseUrl: string; apiKey?: string };

/** Makes SDK clients that share connections, honour the server's proxy, and leave timeouts and retries to Stoa. */
export class Clients {
  readonly #dispatchers = new Map<string, Dispatcher>();

  for({ baseUrl, apiKey }: Endpoint): OpenAI {
    return new OpenAI({
      baseURL: baseUrl,
      // Left undefined, these would be read from the environment and sent to whichever server this is.
      apiKey: apiKey ?? "unused",
      organization: null,
      project: null,
      defaultHeaders: apiKey ? undefined : { Authorization: null },
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
      fetch: leanFetch(this.#dispatcherFor(baseUrl)),
    });
  }

  async close() {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  #dispatcherFor(url: string) {
    const proxy = upstreamFor(url)?.href ?? "";
    // Node's default gives up after 300 s of silence, which a local model can exceed.
    const patient = { headersTimeout: 0, bodyTimeout: 0 };
    const dispatcher =
      this.#dispatchers.get(proxy) ?? (proxy ? new ProxyAgent({ uri: proxy, ...patient }) : new Agent(patient));
    this.#dispatchers.set(proxy, dispatcher);
    return dispatcher;
  }
}
