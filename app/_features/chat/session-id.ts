import { createContext } from "react";
import type { Focus } from "../search/focus.ts";

/** The session that a part of the page belongs to. */
export const SessionId = createContext("");

/** The step that a link has led to. */
export const FocusedStep = createContext<Focus | undefined>(undefined);
