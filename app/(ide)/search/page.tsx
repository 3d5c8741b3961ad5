export { SearchPage as default } from "@/app/_features/search/search-page.tsx";
