export { ProjectPage as default } from "@/app/_features/projects/project-page.tsx";
