export { AccountPage as default } from "@/app/_features/account/account-page.tsx";
