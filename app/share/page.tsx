export { OpenLinkPage as default } from "@/app/_features/sharing/open-link-page.tsx";
