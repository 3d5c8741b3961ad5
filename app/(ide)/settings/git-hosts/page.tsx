export { GitHostsPage as default } from "@/app/_features/ship/git-hosts-page.tsx";
