export { SetupPage as default } from "@/app/_features/setup/setup-page.tsx";
