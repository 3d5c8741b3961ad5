import { ChartColumn, Container, Cpu, FolderGit2, KeyRound, ScrollText, UserRound, Users } from "lucide-react";
import { useAccount } from "../account/sign-in.ts";

const PAGES = [
  { href: "/settings/account", label: "Account", icon: UserRound, needs: undefined },
  { href: "/settings/projects", label: "Projects", icon: FolderGit2, needs: "work" },
  { href: "/settings/git-hosts", label: "Git hosts", icon: KeyRound, needs: "work" },
  { href: "/settings/spend", label: "Spend", icon: ChartColumn, needs: "work" },
  { href: "/settings/team", label: "Team", icon: Users, needs: "manageSettings" },
  { href: "/settings/models", label: "Models", icon: Cpu, needs: "manageSettings" },
  { href: "/settings/sandbox", label: "Sandbox", icon: Container, needs: "manageSettings" },
  { href: "/settings/audit", label: "Audit log", icon: ScrollText, needs: "manageSettings" },
] as const;

export function useSettingsPages() {
  const user = useAccount().data?.user;
  return PAGES.filter(({ needs }) => (needs ? user?.may[needs] : !user?.isGuest));
}
