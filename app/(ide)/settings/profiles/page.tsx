export { ProfilesPage as default } from "@/app/_features/profiles/profiles-page.tsx";
