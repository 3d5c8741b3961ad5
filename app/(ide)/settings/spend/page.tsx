export { SpendPage as default } from "@/app/_features/spend/spend-page.tsx";
