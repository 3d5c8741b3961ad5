import type { Revision } from "../cluster/revision.ts";
import { packagePath } from "../package-root.ts";
import type { Parts } from "../sessions/parts.ts";
import { Bundled } from "../skills/bundled.ts";
import { Contents } from "../skills/contents.ts";
import { Hub } from "../skills/hub.ts";
import { Installed } from "../skills/installed.ts";
import { Installs } from "../skills/installs.ts";
import { Allowance } from "../skills/learning/allowance.ts";
import { Proposals } from "../skills/learning/proposals.ts";
import { Offers } from "../skills/offers.ts";
import { Shelves } from "../skills/shelves.ts";
import type { Skills } from "../skills/skills.ts";
import { Sources } from "../skills/sources.ts";
import { Uses } from "../skills/uses.ts";
import type { Variables } from "../skills/variables.ts";
import { Writing } from "../skills/writing.ts";

type SkillParts = Pick<Parts, "db" | "audit" | "settings" | "gitTokens" | "profiles" | "logger"> & {
  variables: Variables;
  revision: Revision;
  known(): Promise<(text: string) => string>;
};

export function createSkills(given: SkillParts): Skills {
  const { db, settings } = given;
  const [contents, uses] = [new Contents(db), new Uses(db)];
  const stores = { ...given, contents, uses, bundled: new Bundled(packagePath("skills")) };
  const [installed, offers] = [new Installed(stores), new Offers(stores)];
  const parts = { ...stores, installed, offers, shelves: new Shelves({ ...stores, installed }) };
  return {
    ...parts,
    ...{ hub: new Hub(parts), installs: new Installs(parts), sources: new Sources(parts), writing: new Writing(parts) },
    ...{ proposals: new Proposals(parts), allowance: new Allowance(db, settings) },
  };
}
