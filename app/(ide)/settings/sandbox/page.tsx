export { SandboxPage as default } from "@/app/_features/sandbox/sandbox-page.tsx";
