import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { type Actor, demand } from "../accounts/access.ts";
import { packagePath } from "../package-root.ts";
import { Problem } from "../problem.ts";
import type { Database } from "../store/database.ts";
import { newId } from "../store/ids.ts";
import type { Secrets } from "../store/secrets.ts";
import type { Settings } from "../store/settings.ts";
import { vet } from "../workspace/egress/request.ts";
import { DEFAULT_NETWORK, type Network, networkSchema } from "../workspace/egress/rules.ts";
import { convertArchive } from "./archive.ts";
import { packEntries } from "./entries.ts";
import { checkFolder, folderEntries } from "./folder.ts";
import {
  type SandboxSettings,
  sandboxSettingsSchema,
  sealSettings,
  settingsFromRow,
  unsealVariables,
} from "./sandbox-settings.ts";
import { branchSchema, gitUrlSchema, type Source } from "./source.ts";

export const MAX_UPLOAD_BYTES = 512 * 2 ** 20;

export type Project = {
  id: string;
  ownerId: string;
  name: string;
  source: Source;
  network: Network;
  sandbox: SandboxSettings;
};

const repositorySchema = z.object({ url: gitUrlSchema, branch: branchSchema.optional() });
const projectNameSchema = z.string().trim().min(1, "Give the project a name.").max(100);
export const newProjectSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("git"), ...repositorySchema.shape }),
  z.object({ kind: z.literal("folder"), path: z.string().trim().min(1, "Enter the folder's path.").max(4096) }),
  z.object({ kind: z.literal("empty"), name: projectNameSchema }),
]);
export const projectChangeSchema = z
  .object({
    name: projectNameSchema,
    network: networkSchema,
    repository: repositorySchema,
    sandbox: sandboxSettingsSchema,
  })
  .partial();

export class Projects {
  readonly #db: Database;
  readonly #settings: Settings;
  readonly #secrets: Secrets;
  readonly #home: string;

  constructor(db: Database, settings: Settings, secrets: Secrets, home: string) {
    this.#db = db;
    this.#settings = settings;
    this.#secrets = secrets;
    this.#home = home;
  }

  async list(actor: Actor): Promise<Project[]> {
    const rows = await this.#db.project.findMany({ where: { ownerId: actor.id }, orderBy: { createdAt: "desc" } });
    return rows.map(fromRow);
  }

  /** For a session's own use, once its actor has been checked. */
  async byId(id: string): Promise<Project> {
    const row = await this.#db.project.findUnique({ where: { id } });
    if (!row) throw new Problem("not_found", "This project does not exist. It may have been deleted.");
    return fromRow(row);
  }

  async create(actor: Actor, input: z.infer<typeof newProjectSchema>): Promise<Project> {
    demand(actor, "project.create");
    if (input.kind === "empty") return this.#findOrAdd(actor, input.name, { kind: "empty" });
    if (input.kind === "folder") {
      demand(actor, "project.copyFolder");
      const path = await checkFolder(input.path, this.#home);
      return this.#findOrAdd(actor, basename(path) || path, { kind: "folder", path });
    }
    // Finds out at once, and without connecting, what would otherwise make the first session fail.
    await vet(new URL(input.url), await this.#settings.get("privateAddresses"));
    const name = basename(input.url, ".git") + (input.branch ? ` (${input.branch})` : "");
    return this.#findOrAdd(actor, name, input);
  }

  createDemo(actor: Actor): Promise<Project> {
    demand(actor, "project.create");
    return this.#findOrAdd(actor, "split-bill (demo)", { kind: "demo" });
  }

  async createFromArchive(actor: Actor, fileName: string, body: AsyncIterable<Buffer>): Promise<Project> {
    demand(actor, "project.create");
    const id = newId();
    const upload = `${this.#archiveOf(id)}.upload`;
    await mkdir(join(this.#home, "archives"), { recursive: true, mode: 0o700 });
    try {
      await pipeline(limited(body), createWriteStream(upload));
      await convertArchive(upload, this.#archiveOf(id));
    } finally {
      await rm(upload, { force: true });
    }
    const name = fileName.replace(/\.(zip|tgz|tar(\.gz)?)$/i, "") || "Archive";
    return this.#add(actor, id, name, { kind: "archive", fileName });
  }

  /** A new `repository` is for sessions that have no workspace yet. */
  async update(actor: Actor, id: string, { name, network, repository, sandbox }: z.infer<typeof projectChangeSchema>) {
    const project = await this.byId(id);
    demand(actor, "project.manage", project);
    if (repository && project.source.kind !== "git")
      throw new Problem("invalid", "This project does not come from a git URL.");
    if (repository) await vet(new URL(repository.url), await this.#settings.get("privateAddresses"));
    const source = repository && JSON.stringify({ kind: "git", ...repository });
    const sealed = sandbox && sealSettings(sandbox, await this.#storedSandbox(id), this.#secrets);
    await this.#db.project.update({
      where: { id },
      data: { name, source, network: network && JSON.stringify(network), sandbox: sealed },
    });
  }

  /** With the values of secrets, which only a sandbox is given. */
  async variables(id: string) {
    return unsealVariables(await this.#storedSandbox(id), this.#secrets);
  }

  async allowHost(actor: Actor, id: string, rule: string) {
    await this.#db.$transaction(async (tx) => {
      const project = fromRow(await tx.project.findUniqueOrThrow({ where: { id } }));
      demand(actor, "project.manage", project);
      const network = { ...project.network, hosts: [...new Set([...project.network.hosts, rule])] };
      await tx.project.update({ where: { id }, data: { network: JSON.stringify(network) } });
    });
  }

  async delete(actor: Actor, id: string) {
    demand(actor, "project.manage", await this.byId(id));
    const count = await this.#db.session.count({ where: { projectId: id } });
    if (count > 0) {
      const sessions = count === 1 ? "a session" : `${count} sessions`;
      throw new Problem("conflict", `This project still has ${sessions}, counting archived ones. Delete them first.`);
    }
    await this.#db.project.delete({ where: { id } });
    await rm(this.#archiveOf(id), { force: true });
  }

  /** The files of a project that is not cloned, as the stream that a sandbox unpacks. */
  files({ id, source }: Project): Readable {
    if (source.kind === "archive") return createReadStream(this.#archiveOf(id));
    if (source.kind === "demo") return packEntries(folderEntries(packagePath("samples", "split-bill"), this.#home));
    return packEntries(source.kind === "folder" ? folderEntries(source.path, this.#home) : []);
  }

  /** Adding the same source again gives the same project, with the hosts that it has been allowed. */
  async #findOrAdd(actor: Actor, name: string, source: Source) {
    const where = {
      ownerId: actor.id,
      source: JSON.stringify(source),
      name: source.kind === "empty" ? name : undefined,
    };
    const existing = await this.#db.project.findFirst({ where });
    return existing ? fromRow(existing) : this.#add(actor, newId(), name, source);
  }

  async #add(actor: Actor, id: string, name: string, source: Source) {
    const stored = { source: JSON.stringify(source), network: JSON.stringify(DEFAULT_NETWORK) };
    return fromRow(
      await this.#db.project.create({ data: { id, ownerId: actor.id, name: name.slice(0, 100), ...stored } }),
    );
  }

  async #storedSandbox(id: string) {
    return (await this.#db.project.findUniqueOrThrow({ where: { id } })).sandbox;
  }

  #archiveOf(id: string) {
    return join(this.#home, "archives", `${id}.tar`);
  }
}

function fromRow({ id, ownerId, name, source, network, sandbox }: Record<keyof Project, string>): Project {
  return {
    id,
    ownerId,
    name,
    source: JSON.parse(source),
    network: JSON.parse(network),
    sandbox: settingsFromRow(sandbox),
  };
}

export function uploadTooLarge() {
  return new Problem("too_large", `An archive can be up to ${MAX_UPLOAD_BYTES / 2 ** 20} MB.`);
}

async function* limited(body: AsyncIterable<Buffer>) {
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_UPLOAD_BYTES) throw uploadTooLarge();
    yield chunk;
  }
}
