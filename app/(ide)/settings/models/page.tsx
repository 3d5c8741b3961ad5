export { ModelsPage as default } from "@/app/_features/models/models-page.tsx";
