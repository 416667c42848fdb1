import { createContext, use } from "react";
import { audiences } from "../../src/access/roles.ts";
import type { Output } from "./api.ts";

export type Audience = keyof typeof audiences;
export type Session = Output<"GET /session">;

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext)!;
}

/** Whether the user is among them. It decides what is offered; the server decides what is allowed. */
export function useIsAmong(audience: Audience): boolean {
  const { role } = useSession();
  return audiences[audience].some((one) => one === role);
}
