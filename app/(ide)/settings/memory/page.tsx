export { MemoryPage as default } from "@/app/_features/memory/memory-page.tsx";
