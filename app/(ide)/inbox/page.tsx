export { InboxPage as default } from "@/app/_features/sharing/inbox-page.tsx";
