import { createContext } from "react";

/** The session that a part of the page belongs to. */
export const SessionId = createContext("");

/** The step that a link has led to. */
export const FocusedStep = createContext<{ seq: number } | undefined>(undefined);
