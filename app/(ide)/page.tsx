export { NewSessionPage as default } from "@/app/_features/sessions/new-session-page.tsx";
