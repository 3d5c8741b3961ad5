export { ProjectsPage as default } from "@/app/_features/projects/projects-page.tsx";
