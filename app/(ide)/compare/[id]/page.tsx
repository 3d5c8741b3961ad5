export { ComparisonPage as default } from "@/app/_features/travel/comparison-page.tsx";
