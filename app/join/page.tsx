export { JoinPage as default } from "@/app/_features/account/join-page.tsx";
