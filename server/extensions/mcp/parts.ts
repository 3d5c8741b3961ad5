import type { Audit } from "../../accounts/audit.ts";
import type { Peers } from "../../cluster/peers.ts";
import type { Database } from "../../store/database.ts";
import type { Duties } from "../../store/duties.ts";
import type { Secrets } from "../../store/secrets.ts";
import type { Settings } from "../../store/settings.ts";
import type { Runtimes } from "../../workspace/runtimes/runtimes.ts";
import type { Slots } from "../../workspace/slots.ts";
import type { Breakers } from "../breakers.ts";
import type { Listings } from "./listings.ts";
import type { McpServers } from "./servers.ts";
import type { SignIns } from "./sign-ins.ts";

export type Given = {
  db: Database;
  secrets: Secrets;
  settings: Settings;
  audit: Audit;
  runtimes: Runtimes;
  slots: Slots;
  breakers: Breakers;
  servers: McpServers;
  peers: Peers;
  duties: Duties;
};

export type McpParts = Given & { listings: Listings; signIns: SignIns };
