export { SettingsLayout as default } from "@/app/_features/shell/settings-layout.tsx";
