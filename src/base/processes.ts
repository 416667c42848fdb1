import { hasCode } from "./errors.ts";

/** Of a process on this machine. Signal 0 only asks whether it exists. */
export function processHasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}
