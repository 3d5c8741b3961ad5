export { Shell as default } from "@/app/_features/shell/shell.tsx";
