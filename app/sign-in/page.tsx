export { SignInPage as default } from "@/app/_features/account/sign-in-page.tsx";
