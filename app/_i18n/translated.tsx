"use client";
import { type ReactNode, useSyncExternalStore } from "react";
import { adoptWording, type Wording } from "./wording.ts";

const never = () => () => {};

/** The server draws only English. A page in another language is left for the browser to draw, so no English flashes. */
export function Translated({ wording, children }: { wording: Wording; children: ReactNode }) {
  adoptWording(wording);
  const canDraw = useSyncExternalStore(
    never,
    () => true,
    () => wording.language === "en",
  );
  return canDraw ? children : null;
}
