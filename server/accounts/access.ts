import { Problem } from "../problem.ts";

export type Actor = { id: string; name: string; email: string; role: string };

type Owned = { ownerId: string };

/** What each action is done to. */
type Targets = {
  "settings.manage": undefined;
  "project.create": undefined;
  /** A folder on the server is read with the server's own rights. */
  "project.copyFolder": undefined;
  "project.use": Owned;
  "project.manage": Owned;
  "runtime.use": { runtime: string };
  "session.read": Owned;
  "session.drive": Owned & { runtime: string };
  "session.manage": Owned;
};
export type Action = keyof Targets;
type Arguments<A extends Action> = Targets[A] extends undefined ? [] : [Targets[A]];

const isAdmin = (actor: Actor) => actor.role === "admin";
const owns = (actor: Actor, { ownerId }: Owned) => actor.id === ownerId;
const mayUseRuntime = (actor: Actor, { runtime }: { runtime: string }) => runtime !== "host" || isAdmin(actor);

const RULES: { [A in Action]: { allows(actor: Actor, target: Targets[A]): boolean; refusal: string } } = {
  "settings.manage": { allows: isAdmin, refusal: "Only an admin can change Stoa's settings." },
  "project.create": { allows: () => true, refusal: "You cannot add projects." },
  "project.copyFolder": { allows: isAdmin, refusal: "Only an admin can use a folder on the server." },
  "project.use": { allows: owns, refusal: "This project belongs to someone else." },
  "project.manage": { allows: owns, refusal: "Only a project's owner can change it." },
  "runtime.use": { allows: mayUseRuntime, refusal: "The host runtime has no isolation, so only an admin can use it." },
  "session.read": { allows: owns, refusal: "This session belongs to someone else." },
  "session.drive": {
    allows: (actor, session) => owns(actor, session) && mayUseRuntime(actor, session),
    refusal: "Only a session's owner can drive it, and on the host runtime only an admin.",
  },
  "session.manage": { allows: owns, refusal: "Only a session's owner can change it." },
};

/** The one answer to "may this actor do this to that". Every driver reaches it through the features. */
export function may<A extends Action>(actor: Actor, action: A, ...[target]: Arguments<A>): boolean {
  return RULES[action].allows(actor, target as Targets[A]);
}

export function demand<A extends Action>(actor: Actor, action: A, ...target: Arguments<A>) {
  if (!may(actor, action, ...target)) throw new Problem("forbidden", RULES[action].refusal);
}
