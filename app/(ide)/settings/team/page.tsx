export { TeamPage as default } from "@/app/_features/team/team-page.tsx";
