export { AuditPage as default } from "@/app/_features/team/audit-page.tsx";
