import { createContext } from "react";

/** The session that a part of the conversation belongs to. */
export const SessionId = createContext("");
