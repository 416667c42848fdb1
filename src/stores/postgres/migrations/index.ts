import { messageBox } from "./001-message-box.ts";

/** A released migration never changes. */
export const migrations: readonly string[] = [messageBox];
