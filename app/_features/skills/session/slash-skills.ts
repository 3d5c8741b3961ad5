import { skipToken, useQuery } from "@tanstack/react-query";
import { useTRPC } from "../../connection/trpc.ts";

export type SlashSkill = { name: string; description: string; argumentHint?: string };

/** The skills that a slash can start, in a session or in a new one with a profile. A repository's own are known only in the first. */
export function useSlashSkills(
  { sessionId, profileId }: { sessionId?: string; profileId?: string },
  isWanted: boolean,
) {
  const trpc = useTRPC();
  const inSession = useQuery(
    trpc.sessionSkills.overview.queryOptions(sessionId ? { id: sessionId } : skipToken, {
      enabled: isWanted && !!sessionId,
      select: ({ commands }): SlashSkill[] => commands,
    }),
  );
  const underProfile = useQuery(
    trpc.profiles.commands.queryOptions(profileId ? { id: profileId } : skipToken, {
      enabled: isWanted && !!profileId,
      select: (commands): SlashSkill[] => commands,
    }),
  );
  const { data = [], refetch } = sessionId ? inSession : underProfile;
  const isIn = (skills: SlashSkill[], name: string) => skills.some((one) => one.name === name.toLowerCase());
  /** Before it says no, it asks the server. If that fails, the name gets the benefit of the doubt. */
  const has = async (name: string) => {
    if (isIn(data, name)) return true;
    const fresh = (await refetch({ cancelRefetch: false })).data;
    return !fresh || isIn(fresh, name);
  };
  return { list: data, has };
}
