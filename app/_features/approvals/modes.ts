import { Eye, Hand, type LucideIcon, ShieldCheck, ShieldOff, Sparkles } from "lucide-react";
import type { Mode } from "@/server/approvals/modes.ts";

export const MODES: Record<Mode, { label: string; icon: LucideIcon; hint: string }> = {
  plan: { label: "Plan", icon: Eye, hint: "Only reads, and answers with a plan" },
  ask: {
    label: "Ask before changes",
    icon: Hand,
    hint: "Asks before each edit and each command that is not read-only",
  },
  danger: { label: "Ask on danger", icon: ShieldCheck, hint: "Asks before what a checkpoint cannot undo" },
  smart: { label: "Smart", icon: Sparkles, hint: "The same, unless the auxiliary model clears it" },
  never: { label: "Never ask", icon: ShieldOff, hint: "Runs all that no admin has forbidden" },
};
