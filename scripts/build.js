import { setUp } from "./stages.js";

await setUp({ force: true });
