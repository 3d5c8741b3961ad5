export { SessionPage as default } from "@/app/_features/sessions/session-page.tsx";
