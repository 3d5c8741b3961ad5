import { parse } from "yaml";
import { Problem } from "../../problem.ts";
import { isRecord } from "../../text/json.ts";
import { type ServerInput, serverSchema } from "./config.ts";

const MAX_ENTRIES = 50;
const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const COMMENTS = new RegExp(String.raw`(${STRING})|//[^\n]*|/\*[\s\S]*?(?:\*/|$)|"[^\n]*`, "g");
const LAST_COMMAS = new RegExp(String.raw`(${STRING})|,(?=\s*(?:[}\]]|$))`, "g");
const EXAMPLE = 'Paste a block such as {"mcpServers": {"docs": {"url": "https://example.com/mcp"}}}.';

type Entry = Record<string, unknown>;
type Pasted = { name: string } & ({ server: ServerInput } | { error: string });

/** Reads the configuration of Claude, Cursor, VS Code or Hermes, whole or only its inner part. */
export function readPasted(given: string, isTeam: boolean): Pasted[] {
  const text = given.trim().replace(/^```\w*\s*\n|\n\s*```$/g, "");
  const whole = asJson(text) ?? asYaml(text);
  const top = isRecord(whole) ? whole : {};
  const inner = [top.mcpServers, top.mcp_servers, top.servers, isRecord(top.mcp) && top.mcp.servers].find(isRecord);
  const entries = Object.entries(inner ?? (isServer(top) ? { [nameFor(top)]: top } : top));
  if (entries.length === 0 || (!inner && !entries.some(([, entry]) => isRecord(entry))))
    throw new Problem("invalid", `This text names no server. ${EXAMPLE}`);
  if (entries.length > MAX_ENTRIES) throw new Problem("invalid", `Paste up to ${MAX_ENTRIES} servers at once.`);
  return entries.map(([name, entry]) => ({ name: name.slice(0, 100), ...read(name, entry, isTeam) }));
}

function asJson(text: string): unknown {
  const plain = text.replace(COMMENTS, (found, string) => string ?? (found.startsWith('"') ? "\0" : ""));
  const strict = plain.replace(LAST_COMMAS, "$1");
  for (const attempt of plain.includes("\0") ? [] : [strict, `{${strict}}`]) {
    try {
      return JSON.parse(attempt);
    } catch {}
  }
  return undefined;
}

/** Every scalar stays text, so that a key such as 0123 or 1e5 is not changed. */
function asYaml(text: string): unknown {
  try {
    return parse(text, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    const line = (error as { linePos?: { line: number }[] }).linePos?.[0]?.line;
    throw new Problem("invalid", `This is neither JSON nor YAML${line ? `: see line ${line}` : ""}. ${EXAMPLE}`);
  }
}

const addressOf = (entry: Entry) => entry.url ?? entry.serverUrl ?? entry.httpUrl;
const isServer = (entry: Entry) => typeof (addressOf(entry) ?? entry.command) === "string";
const textOf = (value: unknown) => (typeof value === "object" ? "" : String(value ?? ""));
const is = (value: unknown, word: "true" | "false") => textOf(value).toLowerCase() === word;
const scalar = (value: unknown) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value);
const listOf = (value: unknown) => (value ? [value].flat().map(scalar) : undefined);

function nameFor(entry: Entry) {
  if (typeof entry.name === "string") return entry.name;
  const address = textOf(addressOf(entry));
  if (URL.canParse(address)) return new URL(address).hostname;
  const words = [entry.command, ...(listOf(entry.args) ?? [])].map(textOf).join(" ").split(/\s+/);
  const word = words.slice(1).find((one) => !one.startsWith("-")) ?? words[0] ?? "";
  return word.replace(/^.*\//, "").replace(/@.*$/, "");
}

function read(name: string, entry: unknown, isTeam: boolean): { server: ServerInput } | { error: string } {
  if (!isRecord(entry) || !(addressOf(entry) ?? entry.command)) return { error: "It has neither a url nor a command." };
  if (/^(sse|ws|websocket)$/i.test(textOf(entry.type ?? entry.transport)))
    return {
      error: "Stoa speaks Streamable HTTP, not SSE or WebSocket. Use the server's /mcp address, with the type http.",
    };
  const url = addressOf(entry);
  const oauth =
    [entry.oauth, entry.auth].find(isRecord) ?? (entry.auth === "oauth" || is(entry.oauth, "true") ? {} : undefined);
  const [command, ...args] = [...(listOf(entry.command) ?? []), ...(listOf(entry.args) ?? [])].map((word) =>
    typeof word === "string" ? word.replace(/\$\{workspaceFolder\}/g, ".") : word,
  );
  const [values, tools] = [(url ? entry.headers : entry.env) || {}, isRecord(entry.tools) ? entry.tools : {}];
  if (!isRecord(values)) return { error: `Its ${url ? "headers" : "env"} must be names with values.` };
  const timeout = Number(textOf(entry.timeout));
  const scope = listOf(oauth?.scope ?? oauth?.scopes)
    ?.map(textOf)
    .join(" ");
  const { data: server, error } = serverSchema.safeParse({
    ...{ name, isTeam, isOn: !is(entry.disabled, "true") && !is(entry.enabled, "false") },
    target: url
      ? {
          transport: "http",
          url,
          oauth: oauth && { clientId: oauth.clientId ?? oauth.client_id ?? oauth.CLIENT_ID, scope },
        }
      : { transport: "stdio", command, args },
    values: Object.entries(values).map(([key, value]) => ({ name: key, value: scalar(value) })),
    clientSecret: oauth?.clientSecret ?? oauth?.client_secret ?? oauth?.CLIENT_SECRET,
    // Some programs count it in seconds, and others in milliseconds.
    timeoutSeconds: timeout > 0 ? Math.min(3600, Math.ceil(timeout > 3600 ? timeout / 1000 : timeout)) : undefined,
    filter: {
      only: listOf(tools.include ?? entry.includeTools),
      except: [
        ...(listOf(tools.exclude ?? entry.excludeTools ?? entry.disabledTools) ?? []),
        ...(is(tools.resources, "false") ? ["resources/list", "resources/read"] : []),
        ...(is(tools.prompts, "false") ? ["prompts/list", "prompts/get"] : []),
      ],
    },
  });
  // The server's own environment is not a member's to read, so nothing is filled in.
  const [placeholder] =
    /\$\{[^}"]{1,100}\}/.exec(JSON.stringify([url, server?.target, server?.values, server?.clientSecret])) ?? [];
  if (placeholder) return { error: `Put the value itself in place of ${placeholder}.` };
  return server ? { server } : { error: [...new Set(error.issues.map(({ message }) => message))].join(" ") };
}
