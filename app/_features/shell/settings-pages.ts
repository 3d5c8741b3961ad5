import { Container, Cpu, FolderGit2, KeyRound } from "lucide-react";
import { useAccount } from "../account/sign-in.ts";

const PAGES = [
  { href: "/settings/projects", label: "Projects", icon: FolderGit2, forAdmins: false },
  { href: "/settings/git-hosts", label: "Git hosts", icon: KeyRound, forAdmins: false },
  { href: "/settings/models", label: "Models", icon: Cpu, forAdmins: true },
  { href: "/settings/sandbox", label: "Sandbox", icon: Container, forAdmins: true },
];

export function useSettingsPages() {
  const isAdmin = useAccount().data?.user?.may.manageSettings;
  return PAGES.filter(({ forAdmins }) => isAdmin || !forAdmins);
}
